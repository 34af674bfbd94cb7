import { chmodSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../../core/digest';
import { hashOf } from '../../../core/entries';
import { below } from '../../../core/paths';
import { capture } from '../../../platform/capture';
import { hasRawBytes, namesIn, statOf, walk } from '../../../platform/files';
import { SANDBOX_LIMITS, type Decoy, type Observation } from '../../backend';
import type { Stage } from './stage';

/** Reads the upper layers, so the cost follows what was written and not the size of the tree. */
export function changesOn(
  stage: Stage,
  decoys: readonly Decoy[],
): Pick<Observation, 'written' | 'deleted' | 'gaps'> {
  const found: ReturnType<typeof changesOn> = { written: [], deleted: [], gaps: [] };
  const planted = new Map(decoys.map(({ path, content }) => [path, sha256(content)]));
  // Sparse files take no room, so they could make far more to hash than the disk cap allows.
  let bytes = 0;
  for (const overlay of stage.writable) {
    for (const [upper, stats] of walk(overlay.upper)) {
      const inner = below(upper, overlay.upper);
      const path = join(overlay.path, inner);
      if (hasRawBytes(inner)) {
        found.gaps.push('it made a file whose name is not valid UTF-8');
        continue;
      }
      if ((bytes += stats.isFile() ? stats.size : 0) > SANDBOX_LIMITS.diskBytes)
        return { ...found, gaps: ['it wrote more than the fork can hold'] };
      const entry = capture(upper, sha256, stats);
      // The guard reads these files with no more than its user's rights. The entry keeps the true mode.
      const needed = stats.isDirectory() ? 0o500 : stats.isFile() ? 0o400 : 0;
      if ((stats.mode & needed) !== needed) chmodSync(upper, stats.mode | needed);
      if (entry?.type === 'dir') {
        // Comparing listings also finds what a removed and remade folder hides, which no whiteout marks.
        const remaining = new Set(namesIn(join(overlay.merged, inner)));
        const before = statOf(join(overlay.lower, inner))?.isDirectory()
          ? namesIn(join(overlay.lower, inner))
          : [];
        for (const name of before ?? []) if (!remaining.has(name)) found.deleted.push(join(path, name));
      }
      // A socket or FIFO is not kept, but it still takes the place of what stood there.
      if (!entry && !stats.isCharacterDevice()) found.deleted.push(path);
      const isUntouchedDecoy =
        planted.has(path) && planted.get(path) === hashOf(entry) && stats.mode === statOf(path)?.mode;
      if (entry && !isUntouchedDecoy) found.written.push({ path, entry, mtimeMs: stats.mtimeMs });
    }
  }
  const { bfree, ffree } = statfsSync(stage.folder);
  if (bfree === 0 || ffree === 0) found.gaps.push('it wrote more than the fork can hold');
  return found;
}
