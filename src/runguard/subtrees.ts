import { ancestry } from '../core/paths';
import type { PathChange } from '../core/receipt';

export const foldersAbove = (paths: Iterable<string>): Set<string> =>
  new Set([...paths].flatMap((path) => [...ancestry(path)].slice(1)));

/** Leaves out somebody else's changes, and the new folders that those need. */
export function without(
  changes: readonly PathChange[],
  isTheirs: (change: PathChange) => boolean,
): PathChange[] {
  const theirs = new Set(changes.filter(isTheirs));
  const needed = foldersAbove([...theirs].filter(({ after }) => after).map(({ path }) => path));
  return changes.filter((change) => !theirs.has(change) && !(needed.has(change.path) && !change.before));
}
