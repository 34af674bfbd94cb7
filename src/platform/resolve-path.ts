import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { UserError } from './errors';

const MAX_LINKS = 40;

/**
 * Resolves `..`, symlinks and letter case as the kernel would, for a path that need not exist.
 * A dangling link resolves to the file that a write through it would create.
 */
export function resolvePath(path: string, links = 0): string {
  try {
    // Most paths asked about are missing, and an exception costs far more than asking first.
    if (existsSync(path)) return realpathSync.native(path);
  } catch {
    // It went away meanwhile.
  }
  if (dirname(path) === path) return path;
  const own = resolveEntry(path, links);
  if (!isLink(own)) return own;
  if (links >= MAX_LINKS) throw new UserError(`${path} is a loop of symbolic links.`);
  const target = readlinkSync(own);
  return resolvePath(isAbsolute(target) ? target : `${dirname(own)}${sep}${target}`, links + 1);
}

/** Resolves all but the last name: deleting or renaming a symlink acts on the link itself. */
export function resolveEntry(path: string, links = 0): string {
  return join(resolvePath(dirname(path), links), basename(path));
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch {
    return false;
  }
}
