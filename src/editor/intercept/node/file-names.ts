import { basename, sep } from 'node:path';
import { ANY_HOME_SECRET, isSecretName, SYSTEM_SECRET } from '../../../core/policy/known-paths/secret';
import { SENSITIVE } from '../../../core/policy/known-paths/sensitive';

const FOLDS_CASE = process.platform !== 'linux';
/** How libraries name the file that they will rename into place: a temp ending, or a long random one. */
const TEMPORARY = /[.~]te?mp([._-][\w.-]*\d[\w.-]*)?$|^\.te?mp[._-]?\w*\d|\.\w+\.(?=[a-f-]*\d)[\da-f-]{6,}$/i;

export const looksTemporary = (path: string): boolean => TEMPORARY.test(basename(path));

/** An agent's temporary file must be seen, to be parked. On Windows, what follows a path's last separator may still hold a slash. */
export const isOrdinaryName = (name: string): boolean =>
  !(
    name.startsWith('.') ||
    name.includes('/') ||
    SENSITIVE.test(name, true) ||
    isSecretName(name, true) ||
    TEMPORARY.test(name)
  );

/**
 * By name alone, and it errs towards yes. All below `guardState` counts too. Every extension's reads pay for this,
 * so it makes no new strings, which cost more than the patterns do.
 */
export function mayBeSecret(given: string, guardState: string): boolean {
  const path = sep === '/' ? given : given.replaceAll(sep, '/');
  return (
    given.startsWith(guardState) ||
    isSecretName(path, FOLDS_CASE) ||
    ANY_HOME_SECRET.test(path, FOLDS_CASE) ||
    SYSTEM_SECRET.test(path, FOLDS_CASE) ||
    path.endsWith('.npmrc')
  );
}
