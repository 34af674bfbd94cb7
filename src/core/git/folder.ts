import { sep } from 'node:path';
import { below } from '../paths';

/** The Git folder that a path lies in, and its name there. */
export function inGitFolder(path: string): { folder: string; name: string } | undefined {
  const at = path.lastIndexOf(`${sep}.git${sep}`);
  const folder = path.slice(0, at + 5);
  return at < 0 ? undefined : { folder, name: below(path, folder) };
}

export function gitFolderOf(path: string): string | undefined {
  const at = (path + sep).lastIndexOf(`${sep}.git${sep}`);
  return at < 0 ? undefined : path.slice(0, at + 5);
}
