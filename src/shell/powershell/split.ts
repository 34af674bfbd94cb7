import type { WindowsShell, Word } from './stage';

export type Pipeline = Word[][];

/** Leaves out line breaks, and the typographic quotes and dashes that PowerShell takes for plain ones. */
const PLAIN_TEXT = /^[\t -~\p{Lu}\p{Ll}\p{Lo}]*$/u;

/** A word or an operator. Whatever would expand, escape, group or redirect matches neither. */
const TOKENS: Record<WindowsShell, RegExp> = {
  powershell:
    /\s*(?:(?<operator>&&|\|\||[;|])|(?:'(?<single>[^'"]*)'|"(?<double>[^"$`]*)"|(?<bare>[\p{L}\w.,:/\\*?=+~-]+))(?=[\s;|&]|$))/guy,
  cmd: /\s*(?:(?<operator>&&|\|\||[&|])|(?:(?<prefix>\/[cC]:)?"(?<double>[^"%!^&|<>]*)"|(?<bare>[\p{L}\w.:/\\*?=+~-]+))(?=[\s|&]|$))/guy,
};

/** Splits a line of literal words into its pipelines. Undefined if it holds any other syntax. */
export function splitLine(line: string, shell: WindowsShell): Pipeline[] | undefined {
  if (!PLAIN_TEXT.test(line)) return undefined;
  let words: Word[] = [];
  let pipeline: Pipeline = [words];
  const pipelines = [pipeline];
  let matched = 0;
  for (const token of line.matchAll(TOKENS[shell])) {
    const { operator, prefix = '', single, double, bare } = token.groups ?? {};
    matched += token[0].length;
    if (operator === '|') pipeline.push((words = []));
    else if (operator) pipelines.push((pipeline = [(words = [])]));
    else words.push({ text: prefix + (single ?? double ?? bare ?? ''), quoted: bare === undefined });
  }
  return matched === line.length ? pipelines : undefined;
}
