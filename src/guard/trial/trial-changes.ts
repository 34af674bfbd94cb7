import { dirname } from 'node:path';
import { sha256 } from '../../core/digest';
import { hashOf, sameEntry, type PathChange } from '../../core/entries';
import { capture } from '../../platform/capture';
import { statOf } from '../../platform/files';
import type { Trial, Written } from '../../sandbox/backend';
import type { EffectResolver } from '../assess/effect-resolver';
import type { TrialChanges } from '../contracts';

/** Some file systems round a time when it is copied. */
const SAME_TIME_MS = 1;

export function changesOfTrial(trial: Trial, resolver: EffectResolver): TrialChanges {
  const { written, deleted } = trial.observation;
  const changes = new Map<string, PathChange>();
  const remove = (top: string) => {
    for (const path of resolver.expand(top)) {
      const before = capture(path, sha256);
      if (before) changes.set(path, { path, before });
    }
  };
  deleted.forEach(remove);

  /** Nothing real stands below these, whatever a link in their place leads to. */
  const newFolders = new Set<string>();
  const times: Written[] = [];
  for (const item of written) {
    const { path, entry: after } = item;
    const stats = newFolders.has(dirname(path)) ? undefined : statOf(path);
    const before = stats && capture(path, sha256, stats);
    if (before?.type === 'dir' && after.type !== 'dir') remove(path);
    if (before?.type !== 'dir' && after.type === 'dir') newFolders.add(path);
    if (!sameEntry(before, after)) changes.set(path, { path, before, after });
    if (
      after.type === 'file' &&
      (changes.has(path) || Math.abs((stats?.mtimeMs ?? 0) - item.mtimeMs) > SAME_TIME_MS)
    )
      times.push(item);
  }

  const byHash = new Map(written.map(({ path, entry }) => [hashOf(entry), path]));
  const get = (hash: string) => {
    const path = byHash.get(hash);
    return path === undefined ? undefined : trial.contentOf(path);
  };
  return { changes: [...changes.values()], times, contents: { get } };
}
