import { bracketEnd } from './brackets';

export interface AwkProgram {
  reads: string[];
  writes: { path: string; append: boolean }[];
  commands: string[];
  /** It only reads its input and prints. */
  plain: boolean;
}

const TOKEN = /[ \t\r]+|\\\n|#[^\n]*|[A-Za-z_]\w*|\d+\.?\d*(?:[eE][-+]?\d+)?|\|\||&&|>>|\+\+|--|[<>=!]=|[^]/y;
const SKIPPED = /^([ \t\r#]|\\\n)/;
const BEFORE_PATTERN = /^(print|printf|return|else|do|case|exit|in)$/;
/** After these, one awk reads a slash as division and another as a pattern. */
const BEFORE_EITHER = /^(\+\+|--|length|getline)$/;
const CONTINUES_LINE = /^(,|&&|\|\||\?|:|\n)$/;
const REACHES_OUT = /^(system|ARGV|ARGC|SYMTAB|extension|@|\|)$/;

/** The end of the string or pattern that opens at `start`, or -1. */
function literalEnd(text: string, start: number): number {
  const quote = text[start];
  for (let at = start + 1, setEnd = -1; at < text.length && text[at] !== '\n'; at++) {
    if (text[at] === '\\') at++;
    // Awks also differ on whether a slash inside brackets ends the pattern.
    else if (text[at] === quote) return at < setEnd ? -1 : at + 1;
    else if (quote === '/' && text[at] === '[' && at > setEnd) {
      setEnd = bracketEnd(text, at);
      while (setEnd > 0 && /[^\\]\\$/.test(text.slice(setEnd - 2, setEnd)))
        setEnd = text.indexOf(']', setEnd + 1);
      if (setEnd < 0) return -1;
    }
  }
  return -1;
}

function tokenize(text: string): string[] | undefined {
  const tokens: string[] = [];
  const openers: string[] = [];
  let afterValue = false;
  let unclear = false;
  for (let at = 0; at < text.length;) {
    let token: string;
    if (text[at] === '/' && unclear) return undefined;
    if (text[at] === '"' || (text[at] === '/' && !afterValue)) {
      const end = literalEnd(text, at);
      if (end < 0) return undefined;
      token = text.slice(at, end);
    } else {
      TOKEN.lastIndex = at;
      token = TOKEN.exec(text)?.[0] ?? ' ';
    }
    at += token.length;
    if (SKIPPED.test(token) || (token === '\n' && CONTINUES_LINE.test(tokens.at(-1) ?? ''))) continue;
    if (token === '(') openers.push(tokens.at(-1) ?? '');
    unclear = BEFORE_EITHER.test(token) || (token === ')' && /^(if|while|for)$/.test(openers.pop() ?? ''));
    afterValue = /^([\w")\]]|\/.)/.test(token) && !BEFORE_PATTERN.test(token);
    tokens.push(token);
  }
  return tokens;
}

export function parseAwk(text: string): AwkProgram {
  const tokens = tokenize(text);
  const program: AwkProgram = { reads: [], writes: [], commands: [], plain: tokens !== undefined };
  if (!tokens) return { ...program, plain: !/system|getline|ARG[CV]|SYMTAB|extension|[@|>]/.test(text) };
  const stringAt = (index: number) => /^"([^\\]*)"$/.exec(tokens[index]?.replaceAll('\\"', '"') ?? '')?.[1];
  /** A string that is a whole expression, and not the start of a longer one. */
  const wholeStringAt = (index: number) =>
    /^([;})>\n]|$)/.test(tokens[index + 1] ?? '') ? stringAt(index) : undefined;
  let depth = 0;
  let printDepth: number | undefined;
  let getlineDepth: number | undefined;
  for (const [index, token] of tokens.entries()) {
    if (REACHES_OUT.test(token)) program.plain = false;
    if (token === '(' || token === '[') depth++;
    else if (token === ')' || token === ']') {
      if (depth-- === getlineDepth) getlineDepth = undefined;
    } else if (/^[;{}\n]$/.test(token)) printDepth = getlineDepth = undefined;
    else if (token === 'print' || token === 'printf') printDepth = depth;
    else if (token === 'getline') getlineDepth = Math.min(depth, getlineDepth ?? depth);
    else if (token === 'system' || token === '|') {
      const feeds = token === '|' && tokens[index + 1] === 'getline';
      const command = feeds ? stringAt(index - 1) : wholeStringAt(index + (token === '|' ? 1 : 2));
      if (command) program.commands.push(command);
    } else if (token === '<' && getlineDepth !== undefined) {
      const path = wholeStringAt(index + 1);
      if (path) program.reads.push(path);
      program.plain = false;
    } else if ((token === '>' || token === '>>') && depth === printDepth) {
      const path = wholeStringAt(index + 1);
      if (/^\/dev\/(stdout|stderr|null)$/.test(path ?? '')) continue;
      if (path) program.writes.push({ path, append: token === '>>' });
      program.plain = false;
    }
  }
  return program;
}
