// Text tools that write files as part of their ordinary work.
import type { Call, ProgramTable } from '../../call';
import { applyOptions, printIfKnown, reader, readFiles } from './reader';

function tee(call: Call): void {
  const options = call.options({ options: 'a|append i|ignore-interrupts p output-error=?' });
  const { text } = call.input;
  for (const file of options.operands) call.write(file, { text, append: options.has('a') });
  const printsOnce =
    call.name === 'tee' && !options.operands.some((file) => /^\/(dev|proc)\/(?!null$)/.test(file));
  if (printsOnce && !options.onlyExplains) printIfKnown(call, text);
}

function uniq(call: Call): void {
  const [input = '-', ...outputs] = call.options({
    options: `c|count d|repeated D all-repeated=? f|skip-fields= group=? i|ignore-case s|skip-chars= u|unique
      z|zero-terminated w|check-chars=`,
    numbers: true,
  }).operands;
  readFiles(call, [input]);
  if (input.startsWith('+')) call.opaque('uniq may take +N as an option');
  for (const output of outputs) if (output !== '-') call.write(output);
}

function shuf(call: Call): void {
  const options = applyOptions(call, {
    options: 'e|echo i|input-range= n|head-count= o|output= random-source= r|repeat z|zero-terminated',
    reads: 'random-source',
    writes: 'o',
  });
  if (!options.has('e')) readFiles(call, options.operands);
}

/** How many pieces there are depends on the input, so only the first is named. */
function split(call: Call): void {
  const options = call.options({
    options: `a|suffix-length= additional-suffix= b|bytes= C|line-bytes= d numeric-suffixes=? x hex-suffixes=?
      e|elide-empty-files filter= l|lines= n|number= t|separator= u|unbuffered verbose`,
    numbers: true,
  });
  if (options.onlyExplains) return;
  const [input = '-', prefix = 'x'] = options.operands;
  const filter = options.value('filter');
  readFiles(call, [input]);
  call.opaque('split names its pieces as it goes');
  if (filter !== undefined) return call.shell(filter, { input: { from: 'local' } });
  const first = options.has('d', 'x', 'numeric-suffixes', 'hex-suffixes') ? '00' : 'aa';
  call.write(prefix + first + (options.value('additional-suffix') ?? ''));
}

function csplit(call: Call): void {
  const options = call.options({ options: 'b|suffix-format= f|prefix= n|digits=', lenient: true });
  if (options.onlyExplains) return;
  readFiles(call, options.operands.slice(0, 1));
  call.write(`${options.value('f') ?? 'xx'}00`);
  call.opaque('csplit names its pieces as it goes');
}

function convertLineEnds(call: Call): void {
  const options = call.options({
    options: `n|newfile o|oldfile k|keepdate q|quiet v|verbose f|force s|safe b|keep-bom r|remove-bom m|add-bom
      l|newline i|info=? c|convmode= V h`,
  });
  readFiles(call, options.operands);
  // Each of these applies only to the files that follow it.
  const leads = (name: string) => call.args[0]?.startsWith(name) && !options.has('o');
  if (leads('-i') && !options.has('n')) return;
  const inPairs = leads('-n');
  for (const [index, file] of options.operands.entries()) if (!inPairs || index % 2 === 1) call.write(file);
}

export const WRITERS: ProgramTable = {
  'tee sponge': tee,
  sort: reader({
    options: `b|ignore-leading-blanks d|dictionary-order f|ignore-case g|general-numeric-sort i|ignore-nonprinting
      M|month-sort h|human-numeric-sort n|numeric-sort R|random-sort random-source= r|reverse sort= V|version-sort
      batch-size= c C check=? compress-program= debug files0-from= k|key= m|merge o|output= s|stable
      S|buffer-size= t|field-separator= T|temporary-directory= parallel= u|unique z|zero-terminated`,
    reads: 'random-source',
    writes: 'o',
    lists: 'files0-from',
    opaque: 'compress-program',
  }),
  uniq,
  shuf,
  split,
  csplit,
  'dos2unix unix2dos mac2unix unix2mac': convertLineEnds,
};
