import { copyFileSync, rmSync, utimesSync } from 'node:fs';
import { isRecoverable, type PathChange } from '../../core/entries';
import { gitFolderOf } from '../../core/git/folder';
import { ancestry, innermost, isInside } from '../../core/paths';
import type { Classifier } from '../../core/policy/classify';
import { statOf } from '../../platform/files';
import { replace, writeEntries } from '../../runguard/write-entries';
import type { EditPlan, TrialResult } from '../contracts';

const isGitObject = (path: string) => /\/\.git\/(modules\/.+\/)?objects\//.test(path);

/** Applies a trial's changes to the real tree, so that the command need not run twice. */
export class TrialApplier {
  private changes: PathChange[];

  constructor(
    private readonly measured: TrialResult,
    private readonly classifier: Classifier,
  ) {
    this.changes = measured.changes;
  }

  /** The changes that a checkpoint covers. An object that no ref names is harmless, so objects need none. */
  get plan(): EditPlan {
    const changes = this.changes.filter(({ path }) => !this.isScratch(path) && !isGitObject(path));
    return {
      steps: [],
      changes,
      reads: [],
      contents: new Map(),
      unauthored: changes.map(({ path }) => path).filter((path) => !this.measured.authored.has(path)),
    };
  }

  /** The paths that somebody else changed during the trial, and that it wrote or depended on. */
  async conflicts(): Promise<string[]> {
    const { watch, startedAt, trial } = this.measured;
    const concurrent = (await watch?.changed()) ?? new Set<string>();
    const { home, roots } = this.classifier.places;
    const isNewer = ({ path, before }: PathChange) =>
      before?.type === 'file' && (statOf(path)?.ctimeMs ?? 0) > startedAt + 1;
    // Another program's newer entry in a tool cache is as good as this one.
    const isCache = (path: string) => this.isScratch(path) && isInside(path, home) && !innermost(path, roots);
    this.changes = this.changes.filter((change) => !(isCache(change.path) && isNewer(change)));
    if (this.changes.every(({ path }) => isCache(path))) return [];

    const touched = new Set([
      ...this.changes.flatMap(({ path }) => [...ancestry(path)]),
      ...trial.observation.reads.map(({ path }) => path),
    ]);
    const removed = trial.observation.deleted;
    const matters = (path: string) =>
      touched.has(path) ||
      innermost(path, removed) !== undefined ||
      (path.endsWith('/HEAD') && gitFolderOf(path) !== undefined);
    return [
      ...new Set([
        ...[...concurrent].filter(matters),
        ...this.changes.filter(isNewer).map(({ path }) => path),
      ]),
    ];
  }

  /** Throws at the first part that fails. Objects go before refs, so that Git never names a missing one. */
  write(): void {
    const { contents, trial, times } = this.measured;
    const isLarge = ({ after }: PathChange) => !isRecoverable(after);
    const isScratchFolder = ({ path, before, after }: PathChange) =>
      before?.type === 'dir' && after?.type !== 'dir' && this.isScratch(path);
    const isNewObject = ({ path, after }: PathChange) => isGitObject(path) && after !== undefined;
    const isOldObject = ({ path, after }: PathChange) => isGitObject(path) && after === undefined;
    const contentOf = (hash: string) => {
      const content = contents.get(hash);
      if (!content) throw new Error('the fork no longer has its content');
      return content;
    };
    const writeAll = (changes: PathChange[]) => {
      const [failure] = writeEntries(
        changes.map((change) => (isLarge(change) ? { ...change, after: undefined } : change)),
        contentOf,
      );
      if (failure) throw new Error(`${failure.path}: ${failure.cause}`);
      for (const { path } of changes.filter(isLarge))
        replace(path, (draft) => copyFileSync(trial.fileFor?.(path) ?? '', draft));
    };

    writeAll(this.changes.filter(isNewObject));
    for (const { path } of this.changes.filter(isScratchFolder))
      rmSync(path, { recursive: true, force: true });
    writeAll(this.changes.filter(({ path }) => !isGitObject(path)));
    writeAll(this.changes.filter(isOldObject));
    // Build tools compare times, so the order in which the command wrote its files must survive.
    for (const { path, mtimeMs } of times)
      if (statOf(path)?.isFile()) utimesSync(path, new Date(), mtimeMs / 1000);
  }

  private isScratch(path: string): boolean {
    return this.classifier.classOf(path, 'modify') === 'scratch';
  }
}
