import type { Call, ProgramTable } from '../../call';
import { applyOptions, onlyExplains, reader, readFiles } from './reader';

function pager(call: Call): void {
  const { operands } = applyOptions(call, {
    options: `N|LINE-NUMBERS n|line-numbers R|RAW-CONTROL-CHARS r|raw-control-chars S|chop-long-lines X|no-init
      F|quit-if-one-screen i|ignore-case I|IGNORE-CASE e E f|force m M q Q s c d u K V p|pattern= x|tabs=
      o|log-file= O|LOG-FILE=`,
    numbers: true,
    writes: 'o O',
  });
  for (const operand of operands) {
    if (!operand.startsWith('+')) readFiles(call, [operand]);
    else if (!/^\+(\d*[gGF]?|\/[\w .-]*)$/.test(operand)) call.opaque(`${call.name} runs a starting command`);
  }
}

function bat(call: Call): void {
  if (call.args[0] === 'cache') call.opaque('bat cache writes its own files');
  reader({
    options: `A|show-all p|plain n|number P|no-paging f|force-colorization u|unbuffered S|chop-long-lines l|language=
      r|line-range= H|highlight-line= style= color= paging= theme= wrap= tabs= decorations= terminal-width=
      file-name= pager= L|list-languages list-themes h V`,
    opaque: 'pager',
  })(call);
}

function editor(call: Call): void {
  if (onlyExplains(call)) return;
  const { operands } = call.options({ options: 'c= cmd= eval=', lenient: true, exact: true });
  readFiles(
    call,
    operands.filter((operand) => !operand.startsWith('+')),
  );
  call.opaque(`${call.name} takes commands that can write files and run programs`);
}

function man(call: Call): void {
  const options = call.options({
    options: `a|all f|whatis k|apropos K|global-apropos w|where|path W l|local-file i I s|S|sections= L|locale=
      P|pager= h V`,
  });
  readFiles(
    call,
    options.operands.filter((operand) => options.has('l') || operand.includes('/')),
  );
  const command = options.value('P');
  if (command === undefined || command === 'cat') return;
  call.shell(command, { input: { from: 'local' } });
  call.opaque('man runs the pager that it is given');
}

export const VIEWERS: ProgramTable = {
  'less more zless zmore bzless bzmore xzless': pager,
  'bat batcat': bat,
  'vi vim nvim view vimdiff ed ex nano pico emacs': editor,
  man,
};
