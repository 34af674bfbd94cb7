import { join } from 'node:path';
import { isWrite } from '../../core/effects';
import type { PathChange } from '../../core/entries';
import { innermost } from '../../core/paths';
import type { Classifier } from '../../core/policy/classify';
import type { ScanMode } from '../../runguard/snapshot';
import type { ApprovedWrites, Assessment, PolicyContext } from '../contracts';

const LINKING = /\b(ln|link)\b|\bcp\b.*\s-[a-zA-Z]*l/s;

export function approvedWritesOf({
  proposal: { action },
  plan,
  effects,
  repositories,
  learnt,
  admitted,
}: Assessment): ApprovedWrites {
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
export function scanModeFor(
  learnt: Assessment['learnt'],
  { admitted, terms }: { admitted: ApprovedWrites; terms: PolicyContext },
): ScanMode {
  const isForeseen = learnt === 'read' || (learnt === 'measured' && terms.scopes.length === 0);
  return isForeseen && !admitted.mayLink ? { also: admitted.paths } : 'scan';
}

export function admits(
  { paths, refsIn, checkoutsIn }: ApprovedWrites,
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
