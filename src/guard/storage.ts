import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hashOf } from '../core/entries';
import type { CheckpointStatus } from '../core/protocol';
import type { PathChange, Receipt } from '../core/receipt';
import { messageOf } from '../platform/errors';
import { readRecord } from '../platform/records';
import { namesIn, statOf } from '../runguard/capture';
import type { RunGuard } from '../runguard/runguard';
import type { BlobStore } from '../runguard/store';
import type { Holds } from './holds';
import type { OpenActions } from './open-actions';
import type { PolicySource } from './policy-source';
import type { Receipts } from './receipts/receipts';
import type { ReviewQueue } from './review-queue';
import type { Site } from './site';
import type { Authorship } from './survey/authorship';

const DAY_MS = 24 * 60 * 60_000;
/** A collection frees this much of the quota, so that the next one is not due at once. */
const HEADROOM = 0.1;
/** The newest receipts can be undone whatever the quota. */
const ALWAYS_KEPT = 10;
/** A scan now and then finds the writes that no watcher reports. */
const RESCAN_MS = 5 * 60_000;

export interface StorageParts {
  site: Site;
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
  private bytesAfterCollecting = 0;
  /** Its time is that of the last collection. */
  private readonly marker: string;

  constructor(private readonly parts: StorageParts) {
    this.marker = join(parts.site.workspace.stateDir, 'collected');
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
    const { store, runGuard } = this.parts;
    if (this.scannedAt === undefined && runGuard.progress.state !== 'ready') return;
    const quota = store.quota();
    const isFull = store.bytes > Math.max(quota, this.bytesAfterCollecting + quota * HEADROOM);
    const isDue = Date.now() - (statOf(this.marker)?.mtimeMs ?? 0) > DAY_MS;
    if (isFull || (isQuiet && isDue)) await this.collect();
    else if (isQuiet && Date.now() - (this.scannedAt ?? 0) > RESCAN_MS) await this.scan();
  }

  /** Returns the bytes freed. */
  async collect(): Promise<number> {
    const { store, runGuard, onChange } = this.parts;
    const before = store.bytes;
    await runGuard.collect((needed) => this.mark(needed));
    this.bytesAfterCollecting = store.bytes;
    writeFileSync(this.marker, '.', { mode: 0o600 });
    this.dropAbandoned();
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

  private async mark(ofWindows: Hashes): Promise<Set<string>> {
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
      ...receipts.announced,
      ...queue.receipts,
      ...holds.all.flatMap((hold) => receipts.ledger.find(hold.receipt) ?? []),
    ];
    for (const hashes of [
      ofWindows,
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

  /** A workspace that nobody opens has no guard to collect for it. Its receipts stay. */
  private dropAbandoned(): void {
    const workspaces = dirname(this.parts.site.workspace.stateDir);
    // A running guard touches its marker daily, so two days of silence mean that there is none.
    const silence = Math.max(this.days, 2) * DAY_MS;
    for (const name of readdirSync(workspaces)) {
      const inside = (...names: string[]) => join(workspaces, name, ...names);
      const lastUsed = Math.max(
        ...['guard.pid', 'collected', 'ledger.jsonl'].map((file) => statOf(inside(file))?.mtimeMs ?? 0),
      );
      const isUnfinished = () =>
        ['pending', 'actions', 'windows', 'intents'].some((folder) => namesIn(inside(folder))?.length) ||
        readRecord<unknown[]>(inside('holds.json'))?.length;
      if (lastUsed === 0 || Date.now() - lastUsed < silence || isUnfinished()) continue;
      for (const part of ['manifest-v1.jsonl', 'store-v1', 'reserve'])
        rmSync(inside(part), { recursive: true, force: true });
    }
  }
}
