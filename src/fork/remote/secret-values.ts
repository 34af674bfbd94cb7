import { isSecretVariable } from '../../core/secrets';

const MIN_NAMED_LENGTH = 6;
const SETTING = /([\w./:@-]+)["']?\s*[=:]\s*["']?([^\s"',]+)/g;
const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:([^\s/@]{4,})@/g;
/** Keys and tokens have such runs, and names and paths seldom do. */
const RANDOM_RUN = /(?=[A-Za-z+_-]{0,200}\d)[A-Za-z\d+_-]{20,}/g;

/** The parts of a protected file that must not leave the machine in another file either. */
export function secretValuesIn(text: string): string[] {
  const named = [...text.matchAll(SETTING)].flatMap(([, name = '', value = '']) =>
    isSecretVariable(name) && value.length >= MIN_NAMED_LENGTH ? [value] : [],
  );
  const passwords = [...text.matchAll(PASSWORD_IN_URL)].map(([, password = '']) => password);
  return [...named, ...passwords, ...(text.match(RANDOM_RUN) ?? [])];
}

/** Matches any of the values, in text that was decoded as latin1, plainly or in base64. */
export function patternFor(values: Iterable<string>): RegExp {
  const forms = [...values].flatMap((value) => {
    const bytes = Buffer.from(value);
    // How a value reads in base64 depends on what comes before it, in three ways.
    const aligned = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)));
    return [
      bytes.toString('latin1'),
      ...aligned.filter(({ length }) => length >= 9).map((part) => part.toString('base64')),
    ];
  });
  const escaped = [...new Set(forms)]
    .sort((a, b) => b.length - a.length || (a < b ? -1 : 1))
    .map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(escaped.join('|') || '(?!)', 'g');
}
