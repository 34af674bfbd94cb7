import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CheckpointStatus } from '../../core/checkpoint-status';
import { hashOf, type PathChange } from '../../core/entries';
import type { Receipt } from '../../core/receipt';
import { messageOf } from '../../platform/errors';
import { statOf } from '../../platform/files';
import { writeRecord } from '../../platform/records';
import type { RunGuard } from '../../runguard/runguard';
import type { BlobStore } from '../../runguard/store';
import type { Receipts } from '../receipts/receipts';
import type { ReviewQueue } from '../review/review-queue';
import type { Authorship } from '../state/authorship';
import type { Holds } from '../state/holds';
import type { OpenActions } from '../state/open-actions';
import type { PolicySource } from '../state/policy-source';
import type { WorkspaceInfo } from '../state/workspace-info';
import { COLLECTED, DAY_MS, dropAbandonedStores, sweepLeftovers, trimLog } from './leftovers';

/** A collection frees this much of the quota, so that the next one is not due at once. */
const HEADROOM = 0.1;
/** The newest receipts can be undone whatever the quota. */
const ALWAYS_KEPT = 10;
/** A scan now and then finds the writes that no watcher reports. */
const RESCAN_MS = 5 * 60_000;
const RETRY_MS = 60_000;

export interface StorageParts {
  workspaceInfo: WorkspaceInfo;
  policies: PolicySource;
  store: BlobStore;
  runGuard: RunGuard;
  receipts: Receipts;
  actions: OpenActions;
  queue: ReviewQueue;
  holds: Holds;
  authorship: Authorship;
  onChange: () => void;
}

type Hashes = Iterable<string | undefined>;

const hashesIn = (changes: readonly PathChange[]) =>
  changes.flatMap(({ before, after }) => [hashOf(before), hashOf(after)]);

/** Keeps the snapshot ready, and the store within its quota and its time limit. */
export class Storage {
  private scannedAt?: number;
  private failure?: string;
  /** What the last collection had to keep. It can be more than the quota. */
  private neededBytes = 0;
  private failedAt = 0;
  /** Its time is that of the last collection. */
  private readonly marker: string;

  constructor(private readonly parts: StorageParts) {
    this.marker = join(parts.workspaceInfo.workspace.stateDir, COLLECTED);
  }

  get status(): CheckpointStatus {
    const { store, runGuard } = this.parts;
    return { ...runGuard.progress, bytes: store.bytes, quota: store.quota(), failure: this.failure };
  }

  /** An agent or a window is here, so a checkpoint will be wanted. It is taken in the background. */
  prepare(): void {
    if (this.scannedAt !== undefined) return;
    void this.scan();
  }

  /** `isQuiet` says that nothing has been asked of the guard for a while. */
  async upkeep(isQuiet: boolean): Promise<void> {
    const { workspaceInfo, store, runGuard } = this.parts;
    trimLog(workspaceInfo.workspace);
    if (Date.now() - this.failedAt < RETRY_MS) return;
    const isInUse = this.scannedAt !== undefined || runGuard.progress.state === 'ready';
    const quota = store.quota();
    const isFull = store.bytes > Math.max(quota, this.neededBytes + quota * HEADROOM);
    const isDue = Date.now() - (statOf(this.marker)?.mtimeMs ?? 0) > DAY_MS;
    if (isFull || (isQuiet && isDue))
      await this.collect().catch((error: unknown) => {
        this.failedAt = Date.now();
        throw error;
      });
    else if (isInUse && isQuiet && Date.now() - (this.scannedAt ?? 0) > RESCAN_MS) await this.scan();
  }

  /** Returns the bytes freed. */
  async collect(): Promise<number> {
    const { workspaceInfo, store, runGuard, onChange } = this.parts;
    const before = store.bytes;
    await runGuard.collect((needed) => this.mark(needed));
    writeRecord(this.marker, { days: this.days });
    sweepLeftovers(workspaceInfo.workspace);
    await dropAbandonedStores(workspaceInfo.workspace);
    onChange();
    return Math.max(0, before - store.bytes);
  }

  private get days(): number {
    return this.parts.policies.current().policy.storage.days;
  }

  private async scan(): Promise<void> {
    const { runGuard, onChange } = this.parts;
    this.scannedAt = Date.now();
    const ticker = setInterval(onChange, 250);
    try {
      await runGuard.scan();
      this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
    } finally {
      clearInterval(ticker);
      onChange();
    }
  }

  private async mark(ofCheckpoints: Hashes): Promise<Set<string>> {
    const { store, receipts, actions, queue, holds, authorship } = this.parts;
    const kept = new Set<string>();
    let room = store.quota() * (1 - HEADROOM);
    const keep = (hashes: Hashes, { always }: { always: boolean }) => {
      const fresh = [...new Set(hashes)].filter(
        (hash): hash is string => hash !== undefined && !kept.has(hash),
      );
      const cost = fresh.reduce((sum, hash) => sum + store.sizeOf(hash), 0);
      if (cost > room && !always) return;
      for (const hash of fresh) kept.add(hash);
      room -= cost;
    };
    const unfinished = [
      ...receipts.journaled,
      ...queue.receipts,
      ...holds.all.flatMap((hold) => receipts.ledger.find(hold.receipt) ?? []),
    ];
    for (const hashes of [
      ofCheckpoints,
      ...actions.all.map(({ edit }) => [
        ...(edit?.before.map(([, entry]) => hashOf(entry)) ?? []),
        ...hashesIn(edit?.buffers ?? []),
      ]),
      ...unfinished.map((receipt) => this.hashesOf(receipt)),
    ])
      keep(hashes, { always: true });
    keep(authorship.compact(), { always: false });

    const recent = await this.withinRetention();
    const newest = recent.splice(0, ALWAYS_KEPT);
    // What a restore or an undo replaced may be a person's, and may exist nowhere else.
    const ordered = [...newest, ...recent.toSorted((a, b) => Number(b.replaced) - Number(a.replaced))];
    for (const [position, receipt] of ordered.entries()) {
      keep(this.hashesOf(receipt), { always: position < ALWAYS_KEPT });
      if (position % 100 === 0) await nextTurn();
    }
    this.neededBytes = store.quota() * (1 - HEADROOM) - room;
    return kept;
  }

  /** Newest first. */
  private async withinRetention() {
    const oldest = new Date(Date.now() - this.days * DAY_MS).toISOString();
    const found = [];
    for (let before: number | undefined, more = true; more; await nextTurn()) {
      const page = this.parts.receipts.ledger.page(1000, before);
      const young = page.receipts.filter(({ at, dispatch }) => (dispatch?.at ?? at) >= oldest);
      for (const { changeSet, measurement, outcome, kind } of young)
        if (changeSet ?? measurement?.diffs)
          found.push({
            changeSet,
            measurement: { diffs: measurement?.diffs },
            replaced: outcome !== 'kept' || kind === 'undo',
          });
      before = page.next;
      more = before !== undefined && young.length > 0;
    }
    return found;
  }

  private hashesOf({
    changeSet,
    measurement,
  }: Pick<Receipt, 'changeSet'> & { measurement?: { diffs?: string } }): Hashes {
    const { store, receipts } = this.parts;
    const { kept, restored } = receipts.changesOf({
      changeSet: changeSet && store.has(changeSet) ? changeSet : undefined,
    });
    return [changeSet, measurement?.diffs, ...hashesIn(kept), ...hashesIn(restored)];
  }
}
