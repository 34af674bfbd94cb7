import { join } from 'node:path';
import { sha256 } from '../../core/digest';
import { hashOf, type Entry, type PathChange } from '../../core/entries';
import { statOf } from '../../platform/files';
import { writeAtomically } from '../../platform/private-files';
import { appendWhole, asJournalLines, journalLines } from '../../platform/records';

const COMPACT_FROM = 10_000;

/** What stood at a path before agents first touched it, or before they moved it there. */
export interface Origin {
  path: string;
  entry: Entry;
}

export interface Work {
  /** Identifies the content that an agent left. */
  content: string;
  /** Absent when an agent made the file from nothing. */
  origin?: Origin;
}

export const contentKey = (entry: Entry | undefined): string | undefined =>
  entry?.type === 'link' ? sha256(entry.target) : hashOf(entry);

/** Which file contents agents wrote, across conversations: an index over the kept changes of their receipts. */
export class Authorship {
  private loaded?: Map<string, Work>;

  /** With no `journal`, the record lasts only as long as this object. */
  constructor(private readonly journal?: string) {}

  static in(stateDir: string): Authorship {
    return new Authorship(join(stateDir, 'authorship-v1.jsonl'));
  }

  /** Undefined unless an agent left exactly this content at this path. */
  workAt(path: string, entry: Entry | undefined): Work | undefined {
    const work = this.works.get(path);
    return work && work.content === contentKey(entry) ? work : undefined;
  }

  record(changes: readonly PathChange[]): void {
    const originOf = ({ path, before }: PathChange): Origin | undefined => {
      const work = this.workAt(path, before);
      return work ? work.origin : before && before.type !== 'dir' ? { path, entry: before } : undefined;
    };
    // A moved file is still its author's, or an agent could move a person's work and then delete it.
    const departed = new Map(
      changes.filter((change) => !change.after).map((change) => [contentKey(change.before), change]),
    );
    const lines = changes.flatMap((change): [string, Work][] => {
      const content = contentKey(change.after);
      return content
        ? [[change.path, { content, origin: originOf(departed.get(content) ?? change) ?? originOf(change) }]]
        : [];
    });
    for (const [path, work] of lines) this.works.set(path, work);
    if (this.journal && lines.length > 0)
      appendWhole(this.journal, asJournalLines(lines), { durable: false });
  }

  /** The editor saved an agent's text, perhaps after formatting it. */
  amend(path: string, saved: Entry | undefined): void {
    const work = this.works.get(path);
    if (work && saved)
      this.record([{ path, before: { type: 'file', mode: 0, size: 0, hash: work.content }, after: saved }]);
  }

  /** Forgets files that are gone, and gives the stored contents that the rest refer to. */
  compact(): (string | undefined)[] {
    // A file that a branch switch or a stash took away may come back, so a short record is left whole.
    if (this.works.size > COMPACT_FROM)
      for (const path of this.works.keys()) if (!statOf(path)) this.works.delete(path);
    if (this.journal) writeAtomically(this.journal, asJournalLines([...this.works]));
    return [...this.works.values()].map(({ origin }) => hashOf(origin?.entry));
  }

  private get works(): Map<string, Work> {
    return (this.loaded ??= new Map(this.journal ? journalLines<[string, Work]>(this.journal) : []));
  }
}
