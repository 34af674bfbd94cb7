import { dirname, join, sep } from 'node:path';
import type { CheckpointStatus } from '../core/checkpoint-status';
import type { PathChange } from '../core/entries';
import { ancestry, innermost } from '../core/paths';
import { isBehindLink, statOf } from '../platform/files';
import type { Coverage } from './coverage';
import { Manifest } from './manifest';
import type { BlobStore } from './store';
import { Tracker, type Pass } from './tracker';
import { Watcher } from './watcher';

/** Below this many paths a scan is quick enough to do every time. */
const WATCH_FROM_PATHS = 2000;
const SAVE_EVERY_PATHS = 5000;

/** How to find what has changed. */
export type ScanMode =
  /** Only at and below these paths. */
  | { only: readonly string[] }
  /** Wherever the watcher points, and at the paths that an action is known to write. */
  | { also: readonly string[] }
  | 'scan';

/** The covered files as last seen, kept current at a cost that follows the change. Calls must not overlap. */
export class Snapshot {
  private loaded?: { manifest: Manifest; tracker: Tracker };
  private readonly watcher: Watcher;
  private last?: { at: number; cacheKey: string; roots: string[]; identity: string };
  private takingFirst = false;

  constructor(
    private readonly stateDir: string,
    private readonly store: BlobStore,
    private readonly coverage: () => Coverage,
  ) {
    this.watcher = new Watcher(join(stateDir, 'barrier'));
  }

  get manifest(): Manifest {
    return this.parts.manifest;
  }

  /** The paths that stand and that checkpoints leave out. */
  get unseen(): ReadonlySet<string> {
    return this.parts.tracker.unseen;
  }

  /** The workspace's first folder, as of the last refresh. */
  get firstRoot(): string | undefined {
    return this.last?.roots[0];
  }

  /** How many times a path has been looked at. */
  get looks(): number {
    return this.loaded?.tracker.looks ?? 0;
  }

  get progress(): Pick<CheckpointStatus, 'state' | 'paths' | 'unstored'> {
    const unstored = this.loaded?.manifest.unstored.size ?? 0;
    if (this.takingFirst) return { state: 'taking', paths: this.looks, unstored };
    return { state: this.last ? 'ready' : 'none', paths: this.loaded?.manifest.size ?? 0, unstored };
  }

  /** `isIdle` says that no checkpoint is open, so paths that are no longer covered may be forgotten. */
  async refresh(scanMode: ScanMode, isIdle: boolean, report: (change: PathChange) => void): Promise<void> {
    const coverage = this.coverage();
    const knownRoots = this.last?.roots ?? coverage.roots;
    const pass: Pass = {
      coverage,
      // A folder that has only now joined the workspace was not created by anyone being watched.
      report: (change) => void (innermost(change.path, knownRoots) && report(change)),
      entering: (folder, { dev }) => this.watcher.add(folder, dev),
      lastLook: this.last?.at ?? 0,
      quota: this.store.quota(),
      pausing: () => void (isIdle && this.manifest.unsavedCount > SAVE_EVERY_PATHS && this.save()),
    };
    try {
      if (scanMode !== 'scan' && 'only' in scanMode)
        await this.parts.tracker.refresh(this.covered(scanMode.only, coverage), pass);
      else await this.refreshAll(scanMode, isIdle, pass);
    } catch (error) {
      this.watcher.doubt();
      throw error;
    } finally {
      this.takingFirst = false;
    }
  }

  /** With no checkpoint open, nothing else has to be stored first, and a large first snapshot need not pile up. */
  private save(): void {
    this.store.flush();
    this.manifest.save();
  }

  private async refreshAll(scanMode: { also: readonly string[] } | 'scan', isIdle: boolean, pass: Pass) {
    const { roots, cacheKey } = pass.coverage;
    this.takingFirst = !this.last;
    const { manifest, tracker } = this.parts;
    const at = Date.now();
    // No watch sees a root's own folder made, replaced or given another mode.
    const identity = roots.map(folderIdentity).join();
    if (identity !== this.last?.identity) this.watcher.doubt();
    const dirty = !this.last || manifest.size >= WATCH_FROM_PATHS ? await this.watcher.take() : undefined;
    const isNewCacheKey = cacheKey !== this.last?.cacheKey;
    if (!dirty || scanMode === 'scan' || isNewCacheKey || !this.last) {
      await tracker.refresh(roots, {
        ...pass,
        reclass: !isNewCacheKey ? undefined : isIdle ? 'drop' : 'keep',
      });
    } else {
      const fileRoots = roots.filter((root) => !manifest.childrenOf(root));
      // What counts as scratch depends on what Git tracks, and on the project files beside it.
      const inGit = dirty.some((path) => (path + sep).includes(`${sep}.git${sep}`));
      const folders = new Set(dirty.map((path) => dirname(path)));
      const unseen = [...tracker.unseen].filter((path) => inGit || folders.has(dirname(path)));
      const named = this.covered([...dirty, ...scanMode.also, ...tracker.restless, ...unseen], pass.coverage);
      await tracker.refresh([...fileRoots, ...named], pass);
      if (tracker.foundNewLink) await tracker.refresh(roots, pass);
    }
    tracker.foundNewLink = false;
    this.last = { at, cacheKey, roots, identity };
  }

  /** Where to start looking for each path: at itself, or at the outermost folder above it that is not known. */
  private covered(paths: readonly string[], { roots }: Coverage): Set<string> {
    const starts = new Set<string>();
    for (const path of paths) {
      const root = innermost(path, roots);
      if (root === undefined) continue;
      const above = [...ancestry(path)].filter((folder) => folder.length >= root.length);
      const start = above.findLast((each) => this.manifest.get(each)?.entry.type !== 'dir') ?? path;
      starts.add(
        isBehindLink(start) ? (above.findLast((each) => !statOf(each)?.isDirectory()) ?? root) : start,
      );
    }
    return starts;
  }

  private get parts() {
    if (this.loaded) return this.loaded;
    const manifest = new Manifest(join(this.stateDir, 'manifest-v1.jsonl'));
    return (this.loaded = { manifest, tracker: new Tracker(manifest, this.store) });
  }
}

function folderIdentity(root: string): string {
  const stats = statOf(root);
  return stats?.isDirectory() ? `${stats.ino}:${stats.birthtimeMs}:${stats.mode}` : '';
}
