import { reversed } from '../core/entries';
import type { Receipt } from '../core/receipt';
import type { RunGuard } from '../runguard/runguard';
import type { BlobStore } from '../runguard/store';
import { writeEntries } from '../runguard/write-entries';
import { EVERY_AGENT, type Holds } from './holds';
import type { Receipts } from './receipts/receipts';

interface AnnouncedParts {
  receipts: Receipts;
  runGuard: RunGuard;
  store: BlobStore;
  holds: Holds;
}

/** Completes a restore or an undo that was cut short, and files its receipt. */
export async function finishAnnounced(
  planned: Receipt,
  { receipts, runGuard, store, holds }: AnnouncedParts,
): Promise<Receipt> {
  const { kept, restored } = receipts.changesOf(planned);
  const isUndo = planned.kind === 'undo';
  const writes = isUndo ? kept : restored.map(reversed);
  const failures = await runGuard.writeAsPerson(
    writes.map(({ path }) => path),
    () => writeEntries(writes, (hash) => store.get(hash)),
  );
  const failed = new Set(failures.map(({ path }) => path));
  const isDone = ({ path }: { path: string }) => !failed.has(path);
  const ending = failures[0]
    ? `and could not write ${receipts.name([...failed])}: ${failures[0].cause}. That was left as it is.`
    : 'and finished it afterwards.';
  const detail = [
    planned.detail,
    `The guard was interrupted during this ${isUndo ? 'undo' : 'restore'}, ${ending}`,
  ];
  const receipt = receipts.withChanges(
    {
      ...planned,
      outcome: failed.size > 0 ? 'held' : planned.outcome,
      detail: detail.filter(Boolean).join(' '),
    },
    isUndo
      ? { kept: kept.filter(isDone), restored }
      : {
          kept: [...kept, ...restored.filter((change) => !isDone(change))],
          restored: restored.filter(isDone),
        },
  );
  if (receipt.outcome === 'held')
    holds.place(
      isUndo || planned.kind === 'direct' ? EVERY_AGENT : planned.agent,
      receipt.detail ?? '',
      receipt.id,
    );
  return receipts.file(receipt);
}
