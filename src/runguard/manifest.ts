import { basename, dirname, sep } from 'node:path';
import { hashOf, isRecoverable, type Entry } from '../core/entries';
import { writeAtomically } from '../platform/private-files';
import { appendWhole, asJournalLines, journalLines } from '../platform/records';

export interface Known {
  entry: Entry;
  /** Absent when the file must be read again. */
  stamp?: string;
}

type JournalLine = [path: string, known?: Known];

/** Lines written at a time, so that a first snapshot is never in memory twice. */
const LINES_PER_WRITE = 5000;

/** The last seen state of every covered path, and the journal that carries it across restarts. */
export class Manifest {
  size = 0;
  /** The size of the files whose content is stored, before deduplication. */
  bytes = 0;
  /** The files whose content is not stored. */
  readonly unstored = new Set<string>();
  /** The folders that hold a `.git`. */
  readonly repositories = new Set<string>();
  private readonly folders = new Map<string, Map<string, Known>>();
  private unsaved: JournalLine[] = [];
  private journalLength = 0;

  constructor(private readonly journal: string) {
    for (const [path, known] of journalLines<JournalLine>(journal)) {
      this.place(path, known);
      this.journalLength++;
    }
  }

  get unsavedCount(): number {
    return this.unsaved.length;
  }

  get(path: string): Known | undefined {
    return this.folders.get(dirname(path))?.get(basename(path));
  }

  childrenOf(folder: string): ReadonlyMap<string, Known> | undefined {
    return this.folders.get(folder);
  }

  set(path: string, known: Known | undefined): void {
    this.place(path, known);
    this.unsaved.push(known ? [path, known] : [path]);
  }

  *hashes(): Generator<string | undefined> {
    for (const children of this.folders.values())
      for (const { entry } of children.values()) yield hashOf(entry);
  }

  /** `compact` drops the lines that later ones replaced, which may name content that is no longer stored. */
  save({ compact = this.journalLength > 2 * this.size + 1000 } = {}): void {
    if (compact && this.journalLength + this.unsaved.length > this.size) {
      writeAtomically(this.journal, this.wholeJournal());
      this.journalLength = this.size;
      this.unsaved = [];
    }
    while (this.unsaved.length > 0) {
      const lines = this.unsaved.slice(0, LINES_PER_WRITE);
      appendWhole(this.journal, asJournalLines(lines), { durable: lines.length === this.unsaved.length });
      this.journalLength += lines.length;
      this.unsaved = this.unsaved.slice(lines.length);
    }
  }

  private *wholeJournal(): Generator<string> {
    for (const [folder, children] of this.folders)
      yield asJournalLines([...children].map(([name, known]) => [folder + sep + name, known]));
  }

  private place(path: string, known: Known | undefined): void {
    const [folder, name] = [dirname(path), basename(path)];
    const children = this.folders.get(folder) ?? new Map<string, Known>();
    const old = children.get(name);
    this.size += Number(known !== undefined) - Number(old !== undefined);
    this.bytes += storedSize(known) - storedSize(old);
    if (isRecoverable(known?.entry)) this.unstored.delete(path);
    else this.unstored.add(path);
    if (name === '.git') this.repositories[known ? 'add' : 'delete'](folder);
    if (known) children.set(name, known);
    else children.delete(name);
    if (children.size > 0) this.folders.set(folder, children);
    else this.folders.delete(folder);
  }
}

const storedSize = (known: Known | undefined): number =>
  known?.entry.type === 'file' && known.entry.hash ? known.entry.size : 0;
