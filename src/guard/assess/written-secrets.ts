import { dirname } from 'node:path';
import { hazard, type Effect } from '../../core/effects';
import type { Entry, PathChange } from '../../core/entries';
import { labelOf } from '../../core/paths';
import { askGit, repositoryOf } from '../../platform/git';
import type { EffectResolver } from './effect-resolver';

const MAX_SCANNED_BYTES = 8 * 1024 * 1024;

/** The changes that bring a secret's value into a file that Git would track. */
export async function secretsWritten(
  changes: readonly PathChange[],
  secrets: RegExp,
  read: (path: string, entry: Entry) => Buffer | undefined,
  { classifier }: EffectResolver,
): Promise<{ path: string; effect: Effect }[]> {
  const valuesIn = (path: string, entry: Entry | undefined) =>
    new Set(
      entry?.type === 'file' && entry.size <= MAX_SCANNED_BYTES
        ? read(path, entry)?.toString('latin1').match(secrets)
        : [],
    );
  const found = [];
  for (const { path, before, after } of changes) {
    const values = [...valuesIn(path, after)];
    const older = values.length > 0 ? valuesIn(path, before) : undefined;
    const repository = values.some((value) => !older?.has(value)) && repositoryOf(dirname(path));
    if (!repository || (await askGit(repository, ['check-ignore', '-q', '--', path])) !== undefined) continue;
    const detail = `It writes a secret's value into ${labelOf(path, classifier.places)}, which Git would track.`;
    found.push({
      path,
      effect: hazard('needs-review', detail, 'Read the value from the environment instead.'),
    });
  }
  return found;
}
