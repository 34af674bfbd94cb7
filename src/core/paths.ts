import { dirname, sep } from 'node:path';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) &&
    (path.length === folder.length || folder.endsWith(sep) || path[folder.length] === sep)
  );
}

/** The part of `path` below `folder`, with forward slashes. */
export function below(path: string, folder: string): string {
  const rest = path.slice(folder.endsWith(sep) ? folder.length : folder.length + 1);
  return sep === '/' ? rest : rest.replaceAll(sep, '/');
}

/** The innermost of `folders` that holds `path`. */
export function innermost(path: string, folders: readonly string[]): string | undefined {
  let found: string | undefined;
  for (const folder of folders) {
    if (isInside(path, folder) && folder.length > (found?.length ?? -1)) found = folder;
  }
  return found;
}

/** `path` and each folder above it, innermost first. */
export function* ancestry(path: string): Generator<string> {
  let at = path;
  for (; dirname(at) !== at; at = dirname(at)) yield at;
  yield at;
}

/** A path as a person would write it. */
export function labelOf(path: string, places: { roots: readonly string[]; home: string }): string {
  const root = innermost(path, places.roots);
  if (root && root !== path) return below(path, root === places.roots[0] ? root : dirname(root));
  if (!root && isInside(path, places.home))
    return path === places.home ? '~' : `~/${below(path, places.home)}`;
  return path;
}

export function isAtOrBelow(paths: Iterable<string>): (path: string) => boolean {
  const tops = new Set(paths);
  return (path) => tops.size > 0 && [...ancestry(path)].some((above) => tops.has(above));
}

export const foldersAbove = (paths: Iterable<string>): Set<string> =>
  new Set([...paths].flatMap((path) => [...ancestry(path)].slice(1)));
