/** Where the POSIX bracket expression that opens at `start` closes, or -1. A backslash is ordinary inside one. */
export function bracketEnd(text: string, start: number): number {
  let at = start + 1;
  if (text[at] === '^') at++;
  if (text[at] === ']') at++;
  for (; at < text.length && text[at] !== '\n'; at++) {
    if (text[at] === ']') return at;
    const kind = text.charAt(at + 1);
    if (text[at] !== '[' || !/[:.=]/.test(kind)) continue;
    at = text.indexOf(`${kind}]`, at + 2) + 1;
    if (at === 0) break;
  }
  return -1;
}
