import type { Call, ProgramTable } from '../../call';
import { applyOptions, readFiles } from './reader';

const LOADS_MODULE = /\b(import|include)\s*["#]|\bmodulemeta\b/;
const YQ_LOADS = /(?<![.\w])((str|xml)_?)?load|\b(eval|system)\s*\(/;

/** Takes out jq's options that have two values, which getopt cannot express. */
function withoutBindings(call: Call): string[] {
  const rest: string[] = [];
  for (let at = 0; at < call.args.length; at++) {
    const arg = call.args[at] ?? '';
    if (arg === '--') return [...rest, ...call.args.slice(at)];
    if (/^--(slurp|raw|arg)file$/.test(arg)) readFiles(call, call.args.slice(at + 2, at + 3));
    if (/^--(arg|argjson|(slurp|raw|arg)file)$/.test(arg)) at += 2;
    else rest.push(arg);
  }
  return rest;
}

function jq(call: Call): void {
  const options = call.options(
    {
      options: `n|null-input R|raw-input s|slurp c|compact-output r|raw-output raw-output0 j|join-output
        a|ascii-output S|sort-keys C|color-output M|monochrome-output tab indent= unbuffered stream stream-errors
        seq f|from-file L|library-path= e|exit-status args jsonargs b|binary h V`,
      exact: true,
    },
    withoutBindings(call),
  );
  const [first = '.', ...files] = options.operands;
  if (options.has('f')) call.read(first);
  const filter = options.has('f') ? call.textOf(first) : first;
  if (filter === undefined || LOADS_MODULE.test(filter)) call.opaque("jq's filter may load other files");
  readFiles(call, files);
}

/** Two programs have this name: one in Go, and a wrapper around jq. */
function yq(call: Call): void {
  const options = applyOptions(
    call,
    {
      options: `i|inplace|in-place n|null-input r|raw-output|unwrapScalar c|compact-output e|exit-status P|prettyPrint
        C|colors M|no-colors N|no-doc S|sort-keys y|yaml-output Y|yaml-roundtrip j|tojson o|output-format=
        p|input-format= I|indent= w|width= s|split-exp from-file= h V`,
      exact: true,
      reads: 'from-file',
      opaque: 's from-file',
    },
    withoutBindings(call),
  );
  const words = options.operands.slice(/^(e|ea|eval|eval-all)$/.test(options.operands[0] ?? '') ? 1 : 0);
  const [first = '.'] = words;
  const files = call.kindOf(first) === 'file' ? words : words.slice(1);
  if (words.some((word) => YQ_LOADS.test(word) || LOADS_MODULE.test(word) || word.endsWith('.yq')))
    call.opaque("yq's expression may load other files");
  readFiles(call, files);
  if (options.has('i')) for (const file of files) call.write(file);
}

export const QUERIES: ProgramTable = { 'jq gojq': jq, yq };
