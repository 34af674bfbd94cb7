import type { PathChange } from '../core/entries';
import { foldersAbove } from '../core/paths';

/** Leaves out somebody else's changes, and the new folders that those need. */
export function without(
  changes: readonly PathChange[],
  isTheirs: (change: PathChange) => boolean,
): PathChange[] {
  const theirs = new Set(changes.filter(isTheirs));
  const needed = foldersAbove([...theirs].filter(({ after }) => after).map(({ path }) => path));
  return changes.filter((change) => !theirs.has(change) && !(needed.has(change.path) && !change.before));
}
