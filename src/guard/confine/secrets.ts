import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { below, innermost, isInside } from '../../core/paths';
import type { Classifier } from '../../core/policy/classify';
import { isDotenvName } from '../../core/policy/known-paths';
import { ALL_OWN_SETTINGS } from '../../core/sandbox/tools';
import { masksFor, patternFor, secretsAmong, secretsInCredentials } from '../../core/secret-values';
import { contentOf, statOf } from '../../platform/files';

const MAX_SETTINGS_BYTES = 64 * 1024;
const MAX_VALUES = 500;
/** Below HOME: what lies among the keys and is none. Tools need these as they are. */
const PUBLIC =
  /^\.ssh\/(.*\.pub|config(\.d\/.*)?|known_hosts.*|allowed_signers|authorized_keys.?)$|^\.gnupg\/(?!private-keys|secring)|^\.aws\/config$|^\.kube\/cache\//;

const textOf = (path: string) =>
  (statOf(path)?.size ?? 0) <= MAX_SETTINGS_BYTES ? (contentOf(path)?.toString() ?? '') : '';

/** The secrets that one confined command can meet. */
export interface Secrets {
  /** The files that it may not read, with their text where that is short. */
  credentials: Map<string, string>;
  /** The project's `.env` files. */
  dotenvs: string[];
  /** What its output shows in place of each form of each value that it can get at. */
  masks: Map<string, string>;
  /** Finds those values in latin1 text. */
  pattern: RegExp;
}

/** The project's own secrets are real unless the policy `hidesOwn`, since tests and servers need them. `paths` are all the protected files. */
export function secretsFor(
  paths: readonly string[],
  env: Record<string, string>,
  classifier: Classifier,
  { mayRead, hidesOwn }: { mayRead: (path: string) => boolean; hidesOwn: boolean },
): Secrets {
  const { roots, home } = classifier.places;
  const own = paths.filter(
    (path) => !hidesOwn && innermost(path, roots) && !classifier.isListedProtected(path),
  );
  const others = paths
    .filter((path) => !own.includes(path) && !(isInside(path, home) && PUBLIC.test(below(path, home))))
    .map((path): [string, string] => [path, textOf(path)])
    .filter(([path, text]) => basename(path) !== '.npmrc' || secretsInCredentials(text).length > 0);
  const reachable = others.filter(
    ([path]) => mayRead(path) || ALL_OWN_SETTINGS.some((settings) => isInside(path, join(home, settings))),
  );
  const dotenvs = own.filter((path) => isDotenvName(basename(path)));
  const settingsIn = (path: string) =>
    Object.entries(parseEnv(textOf(path).replace(/^\ufeff/, '')) as Record<string, string>);
  const values = [
    ...new Set([
      ...secretsAmong(Object.entries(env), false),
      ...secretsAmong(dotenvs.flatMap(settingsIn), true),
      ...own.filter((path) => !dotenvs.includes(path)).flatMap((path) => secretsInCredentials(textOf(path))),
      ...reachable.flatMap(([, text]) => secretsInCredentials(text)),
    ]),
  ].slice(0, MAX_VALUES);
  return {
    credentials: new Map(others.filter(([path]) => !mayRead(path))),
    dotenvs,
    masks: masksFor(values),
    pattern: patternFor(values),
  };
}
