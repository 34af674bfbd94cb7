import { join } from 'node:path';
import { sameEntry } from '../core/entries';
import { ancestry, innermost } from '../core/paths';
import type { Entry, PathChange } from '../core/receipt';
import { headOf, repositoryOf } from '../platform/git';
import { RecordFolder } from '../platform/records';
import { resolveEntry } from '../platform/resolve-path';
import type { BlobStore } from './store';
import { Tracker, type Coverage } from './tracker';

/** The commit that each repository's HEAD names; empty before its first commit. */
export type Heads = Record<string, string>;

interface Window {
  id: string;
  heads: Heads;
  /** For each path seen to change while the window was open, what stood there before. */
  baseline: Map<string, Entry | undefined>;
}

type StoredWindow = Omit<Window, 'baseline'> & { baseline: [string, Entry?][] };

/**
 * The open windows over the whole workspace. They share one tracker, and each remembers only what
 * changed, so a window costs as much as its changes. Calls must not overlap.
 */
export class Windows {
  private readonly open = new Map<string, Window>();
  private readonly records: RecordFolder<StoredWindow>;
  private readonly tracker: Tracker;
  /** Each collects every path that changes, whoever changes it. */
  readonly watches = new Set<Set<string>>();
  private coveredRoots?: string[];

  constructor(
    stateDir: string,
    store: BlobStore,
    private readonly coverage: () => Coverage,
  ) {
    this.tracker = new Tracker(join(stateDir, 'manifest-v1.jsonl'), store);
    this.records = new RecordFolder(join(stateDir, 'windows'));
    for (const { baseline, ...rest } of this.records.all()) {
      this.open.set(rest.id, { ...rest, baseline: new Map(baseline.map(([path, entry]) => [path, entry])) });
    }
  }

  get ids(): string[] {
    return [...this.open.keys()];
  }

  /** Takes a checkpoint. */
  async begin(id: string): Promise<void> {
    await this.refresh();
    const window = { id, heads: this.heads(), baseline: new Map() };
    this.save(window);
    this.open.set(id, window);
  }

  /** What differs from the checkpoint as of the last refresh. */
  changesIn(id: string): { changes: PathChange[]; heads: Heads } {
    const window = this.open.get(id);
    if (!window) throw new Error('its checkpoint is missing');
    const changes = [...window.baseline].map(([path, before]) => ({
      path,
      before,
      after: this.tracker.entryAt(path),
    }));
    return { changes: changes.filter(({ before, after }) => !sameEntry(before, after)), heads: window.heads };
  }

  /** Looks at the whole workspace, or only at `paths`. Returns how many paths had changed. */
  async refresh(paths?: readonly string[]): Promise<number> {
    const coverage = this.coverage();
    const targets = paths?.filter((path) => isCovered(path, coverage)) ?? coverage.roots;
    const known = this.coveredRoots ?? coverage.roots;
    const grown = new Set<Window>();
    let count = 0;
    try {
      await this.tracker.refresh(targets, coverage, ({ path, before }) => {
        // A folder that has only now joined the workspace was not created by anyone being watched.
        if (!innermost(path, known)) return;
        count++;
        for (const watch of this.watches) watch.add(path);
        for (const window of this.open.values()) {
          if (window.baseline.has(path)) continue;
          window.baseline.set(path, before);
          grown.add(window);
        }
      });
    } finally {
      for (const window of grown) this.save(window);
    }
    if (!paths) this.coveredRoots = coverage.roots;
    this.tracker.save();
    return count;
  }

  /** Makes the present state of some paths the baseline: their changes have been accounted for. */
  accept(isAccounted: (path: string) => boolean, ids = this.ids): void {
    for (const window of ids.flatMap((id) => this.open.get(id) ?? [])) {
      const accounted = [...window.baseline.keys()].filter(isAccounted);
      for (const path of accounted) window.baseline.delete(path);
      const heads = window.baseline.size === 0 ? this.heads() : window.heads;
      const moved = JSON.stringify(heads) !== JSON.stringify(window.heads);
      window.heads = heads;
      if (accounted.length > 0 || moved) this.save(window);
    }
  }

  end(id: string): void {
    this.open.delete(id);
    this.records.remove(id);
  }

  private heads(): Heads {
    const above = this.coverage()
      .roots.slice(0, 1)
      .flatMap((root) => repositoryOf(root) ?? []);
    const repositories = new Set([...above, ...this.tracker.repositories()]);
    return Object.fromEntries([...repositories].map((repository) => [repository, headOf(repository) ?? '']));
  }

  private save({ baseline, ...rest }: Window): void {
    this.records.save(rest.id, {
      ...rest,
      baseline: [...baseline].map(([path, entry]) => (entry ? [path, entry] : [path])),
    });
  }
}

function isCovered(path: string, coverage: Coverage): boolean {
  const root = innermost(path, coverage.roots);
  return (
    root !== undefined &&
    resolveEntry(path) === path &&
    [...ancestry(path)].every((above) => above.length <= root.length || coverage.includes(above))
  );
}
