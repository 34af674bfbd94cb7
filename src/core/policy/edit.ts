import { isMap, isNode, isSeq, parseDocument, type Document, type YAMLMap } from 'yaml';
import { parsePolicyFile } from './file';

/** One change to a policy file: a setting's new value, or an item for a list. */
export interface PolicyEdit {
  keys: readonly string[];
  value: string;
  isItem?: boolean;
}

const UTF8_MARK = '\xEF\xBB\xBF';

const scalarOf = (value: string) =>
  /^[a-z][a-z-]*$/.test(value) && !/^(true|false|null)$/.test(value)
    ? value
    : `'${value.replaceAll("'", "''")}'`;
const textOf = ({ value, isItem }: PolicyEdit) => (isItem ? `[${scalarOf(value)}]` : scalarOf(value));
const inline = (keys: readonly string[], text: string) =>
  keys.reduceRight((inner, key, at) => `${key}: ${at < keys.length - 1 ? `{ ${inner} }` : inner}`, text);

/** The edit as one line of a policy file. */
export const lineOf = (edit: PolicyEdit): string => inline(edit.keys, textOf(edit));

/**
 * The file with one edit made, or undefined if that cannot be done safely. The parsed document says where
 * the text goes; printing it again would reflow the person's layout and reinterpret Windows backslashes.
 */
export function withEdit(content: Buffer, edit: PolicyEdit): Buffer | undefined {
  // Latin-1 carries the bytes of any ASCII-based encoding through unchanged.
  const encoding = content[0] === 0xff && content[1] === 0xfe ? 'utf16le' : 'latin1';
  const whole = content.toString(encoding);
  const mark = whole.startsWith(UTF8_MARK) ? UTF8_MARK : '';
  const source = whole.slice(mark.length);
  const value = encoding === 'latin1' ? Buffer.from(edit.value).toString(encoding) : edit.value;
  const edited = Buffer.from(mark + spliced(source, parseDocument(source), { ...edit, value }), encoding);
  return makesOnly(edit, content, edited) ? edited : undefined;
}

function spliced(source: string, document: Document, edit: PolicyEdit): string {
  const { keys, isItem } = edit;
  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const splice = (from: number, text: string, to = from) => source.slice(0, from) + text + source.slice(to);
  const prepend = (
    { range, flow, items }: Pick<YAMLMap, 'range' | 'flow'> & { items: unknown[] },
    entry: string,
  ) => {
    const start = range?.[0] ?? 0;
    if (flow)
      return splice(
        start + 1,
        items.length === 0 ? entry : source[start] === '[' ? `${entry}, ` : ` ${entry},`,
      );
    return splice(start, entry + newline + source.slice(source.lastIndexOf('\n', start) + 1, start));
  };

  for (let depth = keys.length; depth > 0; depth--) {
    const node = document.getIn(keys.slice(0, depth), true);
    if (!isNode(node) || !node.range) continue;
    const rest = keys.slice(depth);
    if (isMap(node)) return prepend(node, inline(rest, textOf(edit)));
    if (isSeq(node) && isItem) return prepend(node, `${node.flow ? '' : '- '}${scalarOf(edit.value)}`);
    const [from, to] = node.range;
    const text = rest.length > 0 ? `{ ${inline(rest, textOf(edit))} }` : textOf(edit);
    return from < to ? splice(from, text, to) : splice(source.lastIndexOf(':', from) + 1, ` ${text}`);
  }
  const { contents } = document;
  if (isMap(contents) && contents.flow) return prepend(contents, lineOf(edit));
  const lines = keys.map((key, depth) => `${'  '.repeat(depth)}${key}:`).join(newline);
  return `${source}${source === '' || source.endsWith('\n') ? '' : newline}${lines} ${textOf(edit)}${newline}`;
}

function makesOnly(edit: PolicyEdit, before: Buffer, after: Buffer): boolean {
  const leavesOf = (content: Buffer) => leaves(parsePolicyFile('', content).settings, '');
  try {
    const replaced = `.${edit.keys.join('.')}=`;
    const kept = leavesOf(before).filter((leaf) => edit.isItem || !leaf.startsWith(replaced));
    const wanted = [...kept, ...leavesOf(Buffer.from(lineOf(edit)))];
    return JSON.stringify(wanted.sort()) === JSON.stringify(leavesOf(after).sort());
  } catch {
    return false;
  }
}

/** Every value with the keys that lead to it. A list's items share its keys. */
function leaves(value: unknown, keys: string): string[] {
  if (typeof value !== 'object' || value === null)
    return value === undefined ? [] : [`${keys}=${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, Array.isArray(value) ? keys : `${keys}.${key}`),
  );
}
