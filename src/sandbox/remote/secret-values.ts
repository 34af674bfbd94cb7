import { isSecretVariable, passwordsIn, secretsInDotenv } from '../../core/secrets';

const MIN_NAMED_LENGTH = 6;
const SETTING = /(?<![\w./:@-])([\w./:@-]{1,200})["']?\s*[=:]\s*["']?([^\s"',]+)/g;
/** Keys and tokens have such runs, and names and paths seldom do. */
const RANDOM_RUN = /(?=[A-Za-z+_-]{0,200}\d)[A-Za-z\d+_-]{20,}/g;

/** The values that a settings file itself calls secret. A reference such as `${TOKEN}` is not one. */
export function credentialsIn(text: string): string[] {
  const named = [...text.matchAll(SETTING)].flatMap(([, name = '', value = '']) =>
    isSecretVariable(name) && value.length >= MIN_NAMED_LENGTH ? [value] : [],
  );
  return [...named, ...passwordsIn(text)].filter((value) => !/^\$(\{|[A-Z_]+$)/.test(value));
}

/** The parts of a protected file that must not leave the machine in another file either. */
export function secretValuesIn(name: string, text: string): string[] {
  const isOneWord = /^\s*\S{8,200}\s*$/.test(text);
  return [
    ...credentialsIn(text),
    ...(text.match(RANDOM_RUN) ?? []),
    ...(name.includes('.env') ? secretsInDotenv(text) : []),
    ...(isOneWord ? [text.trim()] : []),
  ];
}

/** Matches any of the values, in text that was decoded as latin1, plainly, in a URL or in base64. */
export function patternFor(values: Iterable<string>): RegExp {
  const forms = [...values].flatMap((value) => {
    const bytes = Buffer.from(value);
    // How a value reads in base64 depends on what comes before it, in three ways.
    const aligned = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)));
    return [
      bytes.toString('latin1'),
      encodeURIComponent(bytes.toString()),
      ...aligned.filter(({ length }) => length >= 9).map((part) => part.toString('base64')),
    ];
  });
  const escaped = [...new Set(forms)]
    .sort((a, b) => b.length - a.length || (a < b ? -1 : 1))
    .map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(escaped.join('|') || '(?!)', 'g');
}
