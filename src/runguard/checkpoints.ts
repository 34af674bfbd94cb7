import { join } from 'node:path';
import { hashOf, sameEntry, type Entry, type PathChange } from '../core/entries';
import { inGitFolder } from '../core/git/folder';
import { foldersAbove } from '../core/paths';
import { headOf, repositoryOf } from '../platform/git';
import { RecordFolder } from '../platform/records';
import { damagedGitFolders, isGitInternal, mattersToWindows } from './git-internals';
import type { Sight, Snapshot } from './snapshot';
import type { BlobStore } from './store';

/** The commit that each repository's HEAD names; empty before its first commit. */
export type Heads = Record<string, string>;

interface Window {
  id: string;
  /** Higher for a window that opened later. */
  order: number;
  heads: Heads;
  /** The Git folders of which the checkpoint holds only a part. */
  partial: string[];
  /** For each path seen to change while the window was open, what stood there before. */
  baseline: Map<string, Entry | undefined>;
}

type StoredWindow = Omit<Window, 'baseline'> & { baseline: [string, Entry?][] };

export interface WindowChanges {
  changes: PathChange[];
  heads: Heads;
  /** Git folders whose lost history the checkpoint cannot bring back. */
  beyondRepair: string[];
}

/**
 * The open windows over the whole workspace. They share one snapshot, and each remembers only what
 * changed, so a window costs as much as its changes. Calls must not overlap.
 */
export class Windows {
  private readonly open = new Map<string, Window>();
  private readonly records: RecordFolder<StoredWindow>;
  /** Those that differ from their records, as they still do after a save that failed. */
  private readonly unsaved = new Set<Window>();
  /** Each collects every path that changes, whoever changes it. */
  readonly watches = new Set<Set<string>>();

  constructor(
    stateDir: string,
    private readonly store: BlobStore,
    readonly snapshot: Snapshot,
  ) {
    this.records = new RecordFolder(join(stateDir, 'windows'));
    for (const { baseline, ...rest } of this.records.all()) {
      this.open.set(rest.id, { ...rest, baseline: new Map(baseline.map(([path, entry]) => [path, entry])) });
    }
  }

  get ids(): string[] {
    return [...this.open.keys()];
  }

  /** A window and those that opened after it. */
  since(id: string): string[] {
    const order = this.open.get(id)?.order ?? 0;
    return [...this.open.values()].filter((each) => each.order >= order).map((each) => each.id);
  }

  /** Takes a checkpoint. */
  async begin(id: string, sight: Sight): Promise<void> {
    await this.refresh(sight);
    const order = Math.max(0, ...[...this.open.values()].map((each) => each.order)) + 1;
    const window = { id, order, ...this.repositories(), baseline: new Map() };
    this.write(window);
    this.open.set(id, window);
  }

  /** What differs from the checkpoint as of the last refresh. */
  changesIn(id: string): WindowChanges {
    const window = this.open.get(id);
    if (!window) throw new Error('its checkpoint is missing');
    const all = this.differences(window);
    const damaged = damagedGitFolders(all);
    return {
      changes: all.filter(({ path }) => !isGitInternal(path) || damaged.has(inGitFolder(path)?.folder ?? '')),
      heads: window.heads,
      beyondRepair: window.partial.filter((folder) => damaged.has(folder)),
    };
  }

  /** Returns how many paths had changed. */
  async refresh(sight: Sight): Promise<number> {
    let count = 0;
    await this.snapshot.refresh(sight, this.open.size === 0, (change) => {
      if (!mattersToWindows(change)) return;
      count++;
      if (!isGitInternal(change.path)) for (const watch of this.watches) watch.add(change.path);
      for (const window of this.open.values()) {
        if (window.baseline.has(change.path)) continue;
        window.baseline.set(change.path, change.before);
        this.unsaved.add(window);
      }
    });
    if (count === 0) for (const window of this.open.values()) this.forgetHousekeeping(window);
    this.save();
    return count;
  }

  /** Makes the present state of some paths the baseline: their changes have been accounted for. */
  accept(isAccounted: (path: string) => boolean, ids = this.ids): void {
    for (const window of ids.flatMap((id) => this.open.get(id) ?? [])) {
      const accounted = [...window.baseline.keys()].filter(isAccounted);
      for (const path of accounted) window.baseline.delete(path);
      // A new folder has to stay for as long as it holds one of them.
      for (const folder of foldersAbove(accounted.filter((path) => this.snapshot.manifest.get(path))))
        if (!window.baseline.get(folder)) window.baseline.delete(folder);
      const { heads, partial } =
        this.changesIn(window.id).changes.length === 0 ? this.repositories() : window;
      if (accounted.length > 0 || JSON.stringify(heads) !== JSON.stringify(window.heads))
        this.unsaved.add(window);
      Object.assign(window, { heads, partial });
    }
    this.save();
  }

  end(id: string): void {
    const window = this.open.get(id);
    if (window) this.unsaved.delete(window);
    this.open.delete(id);
    this.records.remove(id);
  }

  /** The stored contents that the snapshot and the open windows need. */
  *hashes(): Generator<string | undefined> {
    yield* this.snapshot.manifest.hashes();
    for (const { baseline } of this.open.values()) for (const entry of baseline.values()) yield hashOf(entry);
  }

  /** In this order: what names a content comes after it, and a change leaves the manifest only once the windows have it. */
  save(options?: { compact: boolean }): void {
    this.store.flush();
    for (const window of this.unsaved) {
      this.write(window);
      this.unsaved.delete(window);
    }
    this.snapshot.manifest.save(options);
  }

  private differences({ baseline }: Window): PathChange[] {
    return [...baseline]
      .map(([path, before]) => ({ path, before, after: this.snapshot.manifest.get(path)?.entry }))
      .filter(({ before, after }) => !sameEntry(before, after));
  }

  /** Git's own finished tidying must not come back with a repository that is restored later. */
  private forgetHousekeeping(window: Window): void {
    const internals = [...window.baseline.keys()].filter(isGitInternal);
    if (internals.length === 0 || damagedGitFolders(this.differences(window)).size > 0) return;
    for (const path of internals) window.baseline.delete(path);
    this.unsaved.add(window);
  }

  private repositories(): Pick<Window, 'heads' | 'partial'> {
    const { firstRoot, manifest, unseen } = this.snapshot;
    const above = firstRoot === undefined ? undefined : repositoryOf(firstRoot);
    const repositories = new Set([...(above ? [above] : []), ...manifest.repositories]);
    return {
      heads: Object.fromEntries(
        [...repositories].map((repository) => [repository, headOf(repository) ?? '']),
      ),
      partial: [...new Set([...unseen].flatMap((path) => inGitFolder(path)?.folder ?? []))],
    };
  }

  private write({ baseline, ...rest }: Window): void {
    this.records.save(rest.id, {
      ...rest,
      baseline: [...baseline].map(([path, entry]) => (entry ? [path, entry] : [path])),
    });
  }
}
