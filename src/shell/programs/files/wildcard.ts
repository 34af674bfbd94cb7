import { patternTest } from '../../../core/wildcard';

/**
 * fnmatch without flags, as find and tar use it: `*` also matches `/` and a leading dot. Undefined for a
 * pattern with named classes or escapes in brackets, which depend on the system.
 */
export function wildcard(pattern: string): ((text: string) => boolean) | undefined {
  return pattern.length > 1000 || /\[[^\]]*(\[[:=.]|\\)/.test(pattern) ? undefined : patternTest(pattern);
}
