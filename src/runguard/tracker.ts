import { basename, dirname, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { sameEntry } from '../core/entries';
import type { Entry, PathChange } from '../core/receipt';
import { writeAtomically } from '../platform/private-files';
import { appendWhole, asJournalLines, journalLines } from '../platform/records';
import { capture, namesIn, stampOf, statOf } from './capture';
import type { BlobStore } from './store';

/** Timestamps can be this coarse, so a file changed this recently could change again unnoticed. */
const RACY_MS = 2500;
const SLICE_MS = 15;

/** What checkpoints cover. */
export interface Coverage {
  roots: string[];
  includes(path: string): boolean;
}

interface Known {
  entry: Entry;
  /** Absent when the file must be read again. */
  stamp?: string;
}

type JournalLine = [path: string, known?: Known];

/** The last seen state of every covered path, with its content in the store. It outlives the process. */
export class Tracker {
  private loaded?: Map<string, Map<string, Known>>;
  private unsaved: JournalLine[] = [];
  private journalLength = 0;

  constructor(
    private readonly journal: string,
    private readonly store: BlobStore,
  ) {}

  entryAt(path: string): Entry | undefined {
    return this.knownAt(path)?.entry;
  }

  /** The folders seen to hold a `.git`. */
  repositories(): string[] {
    return [...this.folders].filter(([, children]) => children.has('.git')).map(([folder]) => folder);
  }

  /** Looks at `paths` and all below them, reporting each change since the last look as it is found. */
  async refresh(
    paths: readonly string[],
    coverage: Coverage,
    report: (change: PathChange) => void,
  ): Promise<void> {
    const waiting = [...paths];
    let sliceEnd = Date.now() + SLICE_MS;
    for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
      const isFolder = this.look(path, coverage, report);
      const known = this.folders.get(path);
      const present = isFolder ? (namesIn(path) ?? []) : [];
      const names = known ? new Set([...present, ...known.keys()]) : present;
      if (isFolder) for (const name of names) waiting.push(path + sep + name);
      else if (known) this.forgetBelow(path, report);
      if (Date.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = Date.now() + SLICE_MS;
    }
    this.store.flush();
  }

  /** Call this once the reported changes are durable elsewhere: after it, they are not reported again. */
  save(): void {
    if (this.unsaved.length === 0) return;
    let size = 0;
    for (const children of this.folders.values()) size += children.size;
    if (this.journalLength > 2 * size + 1000) {
      const lines = [...this.folders].flatMap(([folder, children]) =>
        [...children].map(([name, known]): JournalLine => [folder + sep + name, known]),
      );
      writeAtomically(this.journal, asJournalLines(lines));
      this.journalLength = lines.length;
    } else {
      appendWhole(this.journal, asJournalLines(this.unsaved));
      this.journalLength += this.unsaved.length;
    }
    this.unsaved = [];
  }

  /** Returns whether the path is a covered folder. */
  private look(path: string, coverage: Coverage, report: (change: PathChange) => void): boolean {
    const known = this.knownAt(path);
    const stats = statOf(path);
    const stamp = stats && stampOf(stats);
    if (known?.stamp && known.stamp === stamp && known.entry.type !== 'dir') return false;
    if (!coverage.includes(path)) {
      this.forgetBelow(path, () => {});
      if (known) this.remember(path, undefined);
      return false;
    }
    const entry = capture(path, (content) => this.store.put(content), stats);
    const settled = stats && !stats.isDirectory() && Date.now() - stats.ctimeMs > RACY_MS;
    const changed = !sameEntry(known?.entry, entry);
    if (changed) report({ path, before: known?.entry, after: entry });
    if (changed || (entry && settled)) this.remember(path, entry && { entry, ...(settled && { stamp }) });
    return entry?.type === 'dir';
  }

  private forgetBelow(folder: string, report: (change: PathChange) => void): void {
    for (const [name, { entry }] of this.folders.get(folder) ?? []) {
      const path = folder + sep + name;
      this.forgetBelow(path, report);
      report({ path, before: entry });
      this.remember(path, undefined);
    }
  }

  private knownAt(path: string): Known | undefined {
    return this.folders.get(dirname(path))?.get(basename(path));
  }

  private remember(path: string, known: Known | undefined): void {
    place(this.folders, path, known);
    this.unsaved.push(known ? [path, known] : [path]);
  }

  private get folders(): Map<string, Map<string, Known>> {
    if (this.loaded) return this.loaded;
    this.loaded = new Map();
    for (const [path, known] of journalLines<JournalLine>(this.journal)) {
      place(this.loaded, path, known);
      this.journalLength++;
    }
    return this.loaded;
  }
}

function place(folders: Map<string, Map<string, Known>>, path: string, known: Known | undefined): void {
  const folder = dirname(path);
  const children = folders.get(folder) ?? new Map<string, Known>();
  if (known) children.set(basename(path), known);
  else children.delete(basename(path));
  if (children.size > 0) folders.set(folder, children);
  else folders.delete(folder);
}
