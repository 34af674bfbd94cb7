import type { Call, ProgramTable } from '../../call';
import { applyOptions, contentOf, readFiles } from './reader';

interface Section {
  names: string[];
  startsEmpty: boolean;
  endsEmpty: boolean;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const HARMLESS_LINE = /^($|diff |index |(new|deleted) file mode 100644$|\\ |Only in )/;

/** The files of a plain unified diff. Undefined if it holds anything else, such as a rename or an ed script. */
function sectionsOf(diff: string): Section[] | undefined {
  const sections: Section[] = [];
  let [oldLines, newLines, awaitsHunk] = [0, 0, false];
  for (const line of diff.split('\n')) {
    const section = sections.at(-1);
    const hunk = HUNK.exec(line);
    const name = /^(?:---|\+\+\+) ([^\s"]+)(?:\t|$)/.exec(line)?.[1];
    if (oldLines > 0 || newLines > 0) {
      if (!/^([-+ \\]|$)/.test(line)) return undefined;
      if (!/^[+\\]/.test(line)) oldLines--;
      if (!/^[-\\]/.test(line)) newLines--;
    } else if (hunk && section) {
      [oldLines, newLines, awaitsHunk] = [Number(hunk[2] ?? 1), Number(hunk[4] ?? 1), false];
      section.startsEmpty ||= hunk[1] === '0';
      section.endsEmpty ||= hunk[3] === '0';
    } else if (name && line.startsWith('-'))
      sections.push({ names: [name], startsEmpty: false, endsEmpty: false });
    else if (name && section) section.names.push(name);
    else if (!HARMLESS_LINE.test(line) || (awaitsHunk && line.startsWith('diff '))) return undefined;
    else if (line.startsWith('diff --git ')) {
      // Git's header alone can create or delete an empty file, and patch also takes names from it.
      awaitsHunk = true;
      sections.push({ names: line.split(' ').slice(2), startsEmpty: false, endsEmpty: false });
    }
  }
  return awaitsHunk ? undefined : sections;
}

function patch(outer: Call): void {
  const options = applyOptions(outer, {
    options: `p|strip= F|fuzz= l|ignore-whitespace u|unified N|forward R|reverse i|input= d|directory= b|backup
      no-backup-if-mismatch f|force t|batch s|quiet|silent verbose dry-run binary o|output= r|reject-file= v`,
    opaque: 'o r',
  });
  if (options.onlyExplains) return;
  const call = options.values('d').reduce((inner, folder) => inner.in(folder), outer);
  const [target, operand] = options.operands;
  const source = operand ?? options.value('i') ?? '-';
  readFiles(call, [source, target ?? '-']);
  if (options.has('dry-run')) return;
  for (const file of options.values('o', 'r')) if (file !== '-') call.write(file);
  const diff = contentOf(call, source);
  const sections = diff === undefined ? undefined : sectionsOf(diff);
  if (!sections) {
    if (target && !options.has('o')) call.write(target);
    return call.opaque('patch is given something other than a known unified diff');
  }
  const strip = options.value('p');
  const stripped = (name: string) => {
    if (strip === undefined && name.includes('/')) call.opaque('patch has no -p, so its files are unclear');
    return name
      .split(/\/+/)
      .slice(strip === undefined ? -1 : Number(strip))
      .join('/');
  };
  const written = new Set<string>();
  const removed = new Set<string>();
  for (const { names, startsEmpty, endsEmpty } of options.has('o') ? [] : sections) {
    // With -t, patch reverses a diff that seems to have been applied.
    const removes = options.has('t') ? startsEmpty || endsEmpty : options.has('R') ? startsEmpty : endsEmpty;
    for (const file of target ? [target] : names.filter((name) => name !== '/dev/null').map(stripped)) {
      if (file) written.add(file);
      if (file && removes && call.kindOf(file)) removed.add(file);
    }
  }
  for (const file of written) {
    if (call.kindOf(file)) call.read(file);
    if (removed.has(file)) call.remove(file);
    else call.write(file);
    // A hunk that does not fit leaves these behind.
    call.write(`${file}.rej`);
    if (options.has('b') || !options.has('no-backup-if-mismatch')) call.write(`${file}.orig`);
  }
}

export const PATCH: ProgramTable = { patch };
