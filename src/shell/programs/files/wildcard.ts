type Piece = '*' | ((character: string) => boolean);

function bracket(body: string): Piece {
  const negated = /^[!^]/.test(body);
  const ranges = [...body.slice(negated ? 1 : 0).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    negated !== ranges.some(([, from = '', to = from]) => from <= character && character <= to);
}

/**
 * fnmatch without flags, as find and tar use it: `*` also matches `/` and a leading dot, which minimatch
 * cannot do. Undefined for a pattern with named classes or escapes in brackets, which depend on the system.
 */
export function wildcard(pattern: string): ((text: string) => boolean) | undefined {
  if (pattern.length > 1000 || /\[[^\]]*(\[[:=.]|\\)/.test(pattern)) return undefined;
  const pieces = [...pattern.matchAll(/\\(.)|\[([!^]?.[^\]]*)\]|./gsu)].map(([all, escaped, set]): Piece => {
    if (set !== undefined) return bracket(set);
    if (all === '*') return '*';
    return (character) => all === '?' || character === (escaped ?? all);
  });
  return (text) => matches(pieces, [...text]);
}

/** Only the latest star is ever retried, so no pattern takes exponential time. */
function matches(pieces: Piece[], characters: string[]): boolean {
  let next = 0;
  let star: { next: number; at: number } | undefined;
  for (let at = 0; at < characters.length;) {
    const piece = pieces[next];
    if (piece === '*') star = { next: ++next, at };
    else if (piece?.(characters[at] ?? '')) [next, at] = [next + 1, at + 1];
    else if (star) [next, at] = [star.next, ++star.at];
    else return false;
  }
  return pieces.slice(next).every((piece) => piece === '*');
}
