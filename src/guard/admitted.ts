import { join } from 'node:path';
import type { Classifier } from '../core/classify';
import { isWrite } from '../core/effects';
import { innermost } from '../core/paths';
import type { PathChange } from '../core/receipt';
import type { Sight } from '../runguard/snapshot';
import type { Assessment, Terms } from './judge';

/** What the decision on a command covered, and so what RunGuard must not call drift. */
export interface Admitted {
  paths: string[];
  /** Repositories whose refs a wholly read Git command may move. */
  refsIn: string[];
  /** Repositories in which it may also move committed files. */
  checkoutsIn: string[];
  /** It may give a file a second name, and write through that. */
  mayLink?: boolean;
}

const LINKING = /\b(ln|link)\b|\bcp\b.*\s-[a-zA-Z]*l/s;

export function admittedBy({
  proposal: { action },
  plan,
  effects,
  repositories,
  learnt,
  admitted,
}: Assessment): Admitted {
  if (admitted) return admitted;
  const read = learnt === 'read' ? [...(repositories ?? [])] : [];
  return {
    paths: plan ? [] : effects.filter(isWrite).map((effect) => effect.path),
    mayLink: action.kind === 'command' && LINKING.test(action.command),
    refsIn: read.map(([repository]) => repository),
    checkoutsIn: read.filter(([, { checksOut }]) => checksOut).map(([repository]) => repository),
  };
}

/** A watcher can miss a write through a hard link or a memory map, so it is relied on only where the writes are known. */
export function sightFor(
  learnt: Assessment['learnt'],
  { admitted, terms }: { admitted: Admitted; terms: Terms },
): Sight {
  const isForeseen = learnt === 'read' || (learnt === 'measured' && terms.scopes.length === 0);
  return isForeseen && !admitted.mayLink ? { also: admitted.paths } : 'scan';
}

export function admits(
  { paths, refsIn, checkoutsIn }: Admitted,
  classifier: Classifier,
): (change: PathChange) => boolean {
  const decided = new Set(paths);
  const refs = refsIn.flatMap((repository) =>
    ['refs', 'packed-refs', 'HEAD'].map((name) => join(repository, '.git', name)),
  );
  const gitFolders = checkoutsIn.map((repository) => join(repository, '.git'));
  const isCheckedOut = (path: string) =>
    innermost(path, checkoutsIn) !== undefined &&
    !innermost(path, gitFolders) &&
    classifier.classOf(path, 'modify') !== 'protected' &&
    !classifier.tampers(path, 'modify');
  return ({ path }) => decided.has(path) || innermost(path, refs) !== undefined || isCheckedOut(path);
}
