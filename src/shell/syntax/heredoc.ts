import type { Node } from 'web-tree-sitter';
import type { Redirect } from './ast';
import { WordReader, type WordSource } from './words';

/** Finds a here-document's body by Bash's own rule, and reports a fault if the grammar ended it elsewhere. */
export function readHeredoc(
  node: Node,
  context: WordSource,
): { redirect: Redirect; rest: Node[]; fault?: string } {
  const { source } = context;
  const { children } = node;
  const opening = children.findIndex((child) => child.type === 'heredoc_start');
  const rest = children
    .slice(opening + 1)
    .filter((child) => !['heredoc_body', 'heredoc_end'].includes(child.type));
  const spelling = children[opening]?.text ?? '';
  const delimiter = spelling.replace(/['"\\]/g, '');
  const stripsTabs = children.some((child) => child.type === '<<-');
  const unindent = (text: string) => (stripsTabs ? text.replace(/^\t+/gm, '') : text);

  const start =
    source.indexOf('\n', (rest.at(-1) ?? children[opening] ?? node).endIndex) + 1 || source.length;
  let end = start;
  let lineEnd = start;
  for (; end < source.length; end = lineEnd + 1) {
    lineEnd = (source.indexOf('\n', end) + 1 || source.length + 1) - 1;
    if (unindent(source.slice(end, lineEnd)) === delimiter) break;
  }
  end = Math.min(end, source.length);

  const body = source.slice(start, end);
  const expands = spelling === delimiter;
  const parts = expands
    ? WordReader.read(context, start, end, 'heredoc')
    : [{ type: 'text' as const, text: body, quoted: true }];
  const content = parts.map((part) => (part.type === 'text' ? { ...part, text: unindent(part.text) } : part));
  const descriptor = children.find((child) => child.type === 'file_descriptor')?.text;
  // A continuation can join lines into the delimiter, or join the delimiter to the line before.
  const joinsDelimiter =
    expands &&
    body.includes('\\\n') &&
    (body.endsWith('\\\n') || unindent(body.replaceAll('\\\n', '')).split('\n').includes(delimiter));
  const plain = /^(\\?[\w.-]+|'[^'\n]+'|"[^"\\\n]+")$/.test(spelling);
  const agrees = plain && !joinsDelimiter && lineEnd === node.endIndex;
  return {
    redirect: { type: 'text', descriptor, content },
    rest,
    fault: agrees ? undefined : "a here-document's end is unclear",
  };
}
