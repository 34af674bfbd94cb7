import type { FileEdit, Replacement } from './hook';

const BOM = '\ufeff';

/** The text that an edit would leave, or undefined if that cannot be told. `before` is undefined for a missing file. */
export function textAfter(
  edit: Extract<FileEdit, { op: 'replace' | 'patch' }>,
  before: string | undefined,
): string | undefined {
  if (before === undefined && edit.op === 'patch') return undefined;
  const bom = before?.startsWith(BOM) ? BOM : '';
  const body = (before ?? '').slice(bom.length);
  // Agents write `\n`, and their tools keep a file's own line ends.
  const isCrlf = body.includes('\r\n') && !/(?<!\r)\n/.test(body);
  const plain = (text: string) => (isCrlf ? text.replaceAll('\r\n', '\n') : text);
  const after =
    edit.op === 'patch'
      ? patched(plain(body), edit.lines)
      : edit.replacements.reduce<string | undefined>(
          (text, each) => replaced(text, { ...each, old: plain(each.old), new: plain(each.new) }),
          plain(body),
        );
  return after === undefined ? undefined : bom + (isCrlf ? after.replaceAll('\n', '\r\n') : after);
}

/** Some tools match loosely where the exact text is missing, so a miss does not mean that nothing changes. */
function replaced(text: string | undefined, { old, new: fresh, all }: Replacement): string | undefined {
  if (text === undefined) return undefined;
  if (old === '') return text === '' ? fresh : undefined;
  const parts = text.split(old);
  return parts.length === 2 || (all && parts.length > 2) ? parts.join(fresh) : undefined;
}

interface Hunk {
  anchor: string;
  old: string[];
  new: string[];
  atEnd: boolean;
}

function hunksOf(lines: string[]): Hunk[] | undefined {
  let hunk: Hunk = { anchor: '', old: [], new: [], atEnd: false };
  const hunks = [hunk];
  // Empty lines at the end part one file's section from the next.
  for (const line of lines.slice(0, lines.findLastIndex(Boolean) + 1)) {
    const sign = line[0] ?? ' ';
    if (/^@@( |$)/.test(line))
      hunks.push((hunk = { anchor: line.slice(3).trim(), old: [], new: [], atEnd: false }));
    else if (line.trimEnd() === '*** End of File') hunk.atEnd = true;
    else if (!' +-'.includes(sign) || hunk.atEnd) return undefined;
    else {
      if (sign !== '+') hunk.old.push(line.slice(1));
      if (sign !== '-') hunk.new.push(line.slice(1));
    }
  }
  return hunks;
}

function patched(text: string, changeLines: string[]): string | undefined {
  const hunks = hunksOf(changeLines);
  if (!hunks) return undefined;
  if (changeLines.length === 0) return text;
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  const pieces: string[][] = [];
  let [copied, cursor] = [0, 0];
  for (const hunk of hunks) {
    if (hunk.anchor) {
      const exact = lines.indexOf(hunk.anchor, cursor);
      const from = cursor;
      cursor =
        1 + (exact >= 0 ? exact : lines.findIndex((line, at) => at >= from && line.trim() === hunk.anchor));
      if (cursor === 0) return undefined;
    }
    if (hunk.old.length + hunk.new.length === 0) continue;
    const start = placeOf(hunk, lines, cursor);
    if (start === undefined) return undefined;
    pieces.push(lines.slice(copied, start), hunk.new);
    copied = cursor = start + hunk.old.length;
  }
  return [...pieces.flat(), ...lines.slice(copied)].map((line) => `${line}\n`).join('');
}

/** Past this many comparisons, a search in a very repetitive file gives up. */
const MAX_COMPARISONS = 5_000_000;

function placeOf({ old, atEnd }: Hunk, lines: string[], cursor: number): number | undefined {
  const last = lines.length - old.length;
  // With no context, one agent adds lines at the cursor and another at the end.
  if (old.length === 0) return atEnd || cursor === last ? last : undefined;
  let budget = MAX_COMPARISONS;
  for (let start = atEnd ? Math.max(last, cursor) : cursor; start <= last && budget > 0; start++) {
    if (old.every((line, offset) => budget-- > 0 && lines[start + offset] === line)) return start;
  }
  return undefined;
}
