export const REDACTED = '[redacted]';

/** Shorter values, such as `true` or a port, would match ordinary text. */
const MIN_SECRET_LENGTH = 8;

const SECRET_NAME =
  /secret|token|passw|passphrase|credential|(^|[_-])(pass|pwd|auth|dsn)$|(api|access|private|signing|encryption|_)[_-]?key/i;

export const isSecretVariable = (name: string): boolean =>
  SECRET_NAME.test(name) && !/^(OLD)?PWD$|_(FILE|PATH|SOCK|DIR)$/.test(name);

export const secretsInEnvironment = (env: Record<string, string | undefined>): string[] =>
  Object.entries(env).flatMap(([name, value]) =>
    value && value.length >= MIN_SECRET_LENGTH && isSecretVariable(name) ? [value] : [],
  );

/** The values in a `.env` file that have a secret's name, or that are no plain word or number. */
export function secretsInDotenv(text: string): string[] {
  return [...text.matchAll(/^\s*(?:export\s+)?([\w.-]+)\s*=\s*(["']?)(.*?)\2(?:[ \t]+#.*)?\s*$/gm)].flatMap(
    ([, name = '', , value = '']) =>
      value.length >= MIN_SECRET_LENGTH &&
      (isSecretVariable(name) || !/^([a-z]+|[\d.]+|https?:\/\/[^@?]*)$/.test(value))
        ? [value]
        : [],
  );
}

const VALUE = String.raw`("[^"\n]*"|'[^'\n]*'|[^\s"'&;|]+)`;
const ASSIGNMENT = new RegExp(
  String.raw`(?<![\w-])([\w-]{1,80})(=|(?<=--[\w-]{1,80}) +)(?![$-])${VALUE}`,
  'g',
);

/** Hides known values, and whatever stands where a command line carries credentials. */
export function redactByShape(text: string, known: readonly string[]): string {
  return known
    .toSorted((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text)
    .replace(ASSIGNMENT, (whole, name: string, joint: string) =>
      isSecretVariable(name) ? `${name}${joint}${REDACTED}` : whole,
    )
    .replace(
      /(\b(?:authorization|x-api-key|api-key|private-token):\s*(?:(?:bearer|basic|token)\s+)?)(?!\$|bearer|basic|token)[^\s"']+/gi,
      `$1${REDACTED}`,
    )
    .replace(/(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}@/g, `$1${REDACTED}@`)
    .replace(/(\s(?:-u|--user)[ =]["']?[^\s:"']{1,200}:)(?!\$|\d+(?![^\s"']))[^\s"']+/g, `$1${REDACTED}`);
}

const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:([^\s/@]{4,})@/g;

export const passwordsIn = (text: string) =>
  [...text.matchAll(PASSWORD_IN_URL)].map(([, password = '']) => password);

export const secretsInVariables = (env: Record<string, string | undefined>): string[] => [
  ...secretsInEnvironment(env),
  ...passwordsIn(Object.values(env).join('\n')),
];
