const CLASSES: Record<string, string> = {
  alpha: '\\p{L}',
  digit: '\\d',
  alnum: '\\p{L}\\d',
  upper: '\\p{Lu}',
  lower: '\\p{Ll}',
  space: '\\s',
  blank: ' \\t',
  punct: '\\p{P}\\p{S}',
  xdigit: '\\da-fA-F',
};
const TOKEN = /\\[^]|\[[!^]?\]?(?:\[:\w+:\]|\\[^]|[^\]]){0,200}\]|[^]/gu;

export const escapePattern = (text: string): string => text.replace(/[*?[\]\\]/g, '\\$&');
export const unescapePattern = (pattern: string): string => pattern.replace(/\\([^])/g, '$1');
export const hasWildcard = (pattern: string): boolean => /[*?]|\[.+\]/s.test(pattern.replace(/\\[^]/g, '_'));

/** A test for a Bash pattern. It never backtracks further than the last `*`, so no pattern can make it hang. */
export function patternTest(pattern: string): (text: string) => boolean {
  const tokens = (pattern.match(TOKEN) ?? []).map((token) =>
    token === '*' ? undefined : characterTest(token),
  );
  return (text) => {
    const characters = [...text];
    let [token, at, star, resume] = [0, 0, -1, 0];
    while (at < characters.length) {
      const test = tokens[token];
      if (token < tokens.length && !test) [star, resume] = [token++, at];
      else if (test?.(characters[at] ?? '')) [token, at] = [token + 1, at + 1];
      else if (star < 0) return false;
      else [token, at] = [star + 1, ++resume];
    }
    return tokens.slice(token).every((test) => !test);
  };
}

function characterTest(token: string): (character: string) => boolean {
  if (token === '?') return () => true;
  if (!token.startsWith('[') || token.length < 3) return (character) => character === unescapePattern(token);
  const members = token
    .slice(1, -1)
    .replace(/^[!^]|\[:(\w+):\]|\\?([^])/gu, (_, name?: string, character?: string) => {
      if (name) return CLASSES[name] ?? '\\s\\S';
      return character === undefined
        ? '^'
        : character === '-'
          ? '-'
          : `\\u{${character.codePointAt(0)?.toString(16)}}`;
    });
  try {
    const expression = new RegExp(`[${members}]`, 'u');
    return (character) => expression.test(character);
  } catch {
    // Matching too much only adds effects.
    return () => true;
  }
}
