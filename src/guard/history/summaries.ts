import { sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { diffLines } from 'diff';
import { sha256 } from '../../core/digest';
import { sameEntry, type PathChange } from '../../core/entries';
import type { Receipt } from '../../core/receipt';
import { wouldHave } from '../../core/timeline';
import { UserError } from '../../platform/errors';
import type { RunFile, RunSummary } from '../../protocol/timeline-api';
import type { BlobStore } from '../../runguard/store';
import type { Sides } from '../contracts';
import type { Receipts } from '../receipts/receipts';
import type { WorkspaceInfo } from '../state/workspace-info';
import { storedSides } from './stored-sides';
import { findRun, receiptsOf } from './walk';

const MAX_FILES = 500;
const COUNT_TIMEOUT_MS = 100;
const REVISIONS_KEPT = 8;

export interface SummariesParts {
  workspaceInfo: WorkspaceInfo;
  receipts: Receipts;
  store: BlobStore;
}

/** Sums up runs, and keeps their latest net changes so that a diff need not read the ledger for each file. */
export class Summaries {
  private readonly recent = new Map<string, PathChange[]>();

  constructor(private readonly parts: SummariesParts) {}

  async of(id: string): Promise<RunSummary> {
    const { receipts, store, workspaceInfo } = this.parts;
    const run = await findRun(id, receipts.ledger);
    const tally = new Tally();
    const net = new Map<string, PathChange>();
    let expired = 0;
    for await (const receipt of receiptsOf(run, receipts.ledger)) {
      tally.add(receipt);
      // An undo is the person's work, not the run's.
      if (!receipt.changeSet || (receipt.kind === 'undo' && run.kind !== 'stretch')) continue;
      if (!store.has(receipt.changeSet)) expired++;
      else
        for (const change of receipts.changesOf(receipt).kept)
          net.set(change.path, { ...change, after: (net.get(change.path) ?? change).after });
      await nextTurn();
    }
    const changes = [...net.values()].filter(isFileChange).sort((a, b) => (a.path < b.path ? -1 : 1));
    const listed = changes.slice(0, MAX_FILES);
    const files: RunFile[] = [];
    for (const change of listed) {
      files.push(
        ...storedSides([change], store).map((sides) => fileOf(sides, workspaceInfo.label(change.path))),
      );
      await nextTurn();
    }
    const total = (count: 'added' | 'removed') => files.reduce((sum, file) => sum + file[count], 0);
    return {
      run,
      ...tally.counts,
      files,
      fileCount: changes.length,
      added: total('added'),
      removed: total('removed'),
      expired,
      revision: this.keep(listed),
    };
  }

  async sides(id: string, revision: string, path: string): Promise<Sides> {
    if (!this.recent.has(revision)) await this.of(id);
    const change = this.recent.get(revision)?.find((each) => each.path === path);
    const [sides] = storedSides(change ? [change] : [], this.parts.store);
    if (!sides) throw new UserError(`The run's changes are no longer these. Open them again.`);
    return sides;
  }

  private keep(changes: PathChange[]): string {
    const revision = sha256(JSON.stringify(changes)).slice(0, 16);
    this.recent.delete(revision);
    this.recent.set(revision, changes);
    for (const old of [...this.recent.keys()].slice(0, -REVISIONS_KEPT)) this.recent.delete(old);
    return revision;
  }
}

class Tally {
  readonly counts = {
    agents: [] as string[],
    from: '',
    to: '',
    receiptCount: 0,
    outcomes: { kept: 0, prevented: 0, 'awaiting-review': 0, restored: 0, held: 0 },
    prompts: 0,
    unenforced: 0,
  };

  add(receipt: Receipt): void {
    const { counts } = this;
    const { agent, at, outcome, review } = receipt;
    if (!counts.agents.includes(agent)) counts.agents.push(agent);
    if (!counts.from || at < counts.from) counts.from = at;
    if (at > counts.to) counts.to = at;
    counts.receiptCount++;
    counts.outcomes[outcome]++;
    if (review || outcome === 'awaiting-review') counts.prompts++;
    if (wouldHave(receipt)) counts.unenforced++;
  }
}

const isFileChange = ({ path, before, after }: PathChange): boolean =>
  !sameEntry(before, after) &&
  [before, after].some((entry) => entry && entry.type !== 'dir') &&
  !path.includes(`${sep}.git${sep}`);

function fileOf({ path, operation, before, after, omitted }: Sides, label: string): RunFile {
  const file = { path, label, operation, added: 0, removed: 0, omitted };
  if (omitted) return file;
  if (!before || !after) return { ...file, added: lineCount(after), removed: lineCount(before) };
  const parts = diffLines(before, after, { timeout: COUNT_TIMEOUT_MS });
  if (!parts) return { ...file, omitted: 'Too many changes to count.' };
  for (const part of parts)
    if (part.added || part.removed) file[part.added ? 'added' : 'removed'] += part.count;
  return file;
}

const lineCount = (text: string): number => (text ? text.replace(/\n$/, '').split('\n').length : 0);
