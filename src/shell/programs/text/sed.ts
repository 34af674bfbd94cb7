import type { Call, ProgramTable } from '../../call';
import type { Options } from '../../options';
import { contentOf, readFiles } from './reader';
import { parseSed } from './sed-script';

const GRAMMAR = {
  options: `n|quiet|silent debug e|expression= f|file= follow-symlinks i|in-place=? l|line-length= posix
    E|r|regexp-extended s|separate sandbox u|unbuffered z|null-data|zero-terminated b|binary`,
};

/** BSD's `-i ''` gives an empty suffix. GNU sed takes it for an empty script, and the next word for a file. */
function withoutEmptySuffix(call: Call): readonly string[] {
  const at = call.args.findIndex(
    (arg, index) => arg === '' && /^-[nErsuz]*i$/.test(call.args[index - 1] ?? ''),
  );
  const next = call.args[at + 1];
  return at < 0 || (next && call.kindOf(next)) ? call.args : call.args.toSpliced(at, 1);
}

function reportScript(call: Call, text: string): void {
  const script = parseSed(text);
  for (const file of script.reads) call.read(file);
  for (const file of script.writes) call.write(file);
  for (const command of script.launches) {
    if (command && !command.includes('\\')) call.shell(command);
    call.opaque('the sed script runs commands');
  }
  if (!script.complete) call.opaque('the sed script could not be parsed');
}

function editInPlace(call: Call, options: Options, file: string): void {
  const suffix = options.value('i');
  if (suffix) call.copy(file, suffix.includes('*') ? suffix.replaceAll('*', () => file) : file + suffix);
  if (suffix && /[*/]/.test(suffix)) call.opaque('sed puts its backup in another place');
  if (call.kindOf(file, { follow: false }) === 'link' && (suffix || !options.has('follow-symlinks')))
    call.opaque('sed -i replaces a link');
  call.write(file);
}

function sed(call: Call): void {
  const options = call.options(GRAMMAR, withoutEmptySuffix(call));
  const files = [...options.operands];
  const scriptFiles = options.values('f');
  const pieces = options.has('e', 'f') ? options.values('e') : files.splice(0, 1);
  readFiles(call, [...scriptFiles, ...files]);
  if (scriptFiles.length > 0 && pieces.length + scriptFiles.length > 1)
    call.opaque('sed joins its script from several places');
  for (const text of [pieces.join('\n'), ...scriptFiles.map((file) => contentOf(call, file))]) {
    if (text === undefined) call.opaque("sed's script file is not known");
    // --sandbox covers only the scripts that come after it.
    else if (call.args[0] !== '--sandbox') reportScript(call, text);
  }
  if (options.has('i')) for (const file of files) if (file) editInPlace(call, options, file);
}

export const SED: ProgramTable = { 'sed gsed': sed };
