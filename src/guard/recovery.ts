import { reversed } from '../core/entries';
import type { Receipt } from '../core/receipt';
import { writeEntries } from '../runguard/write-entries';
import type { Guard } from './guard';
import { EVERY_AGENT } from './holds';

/** An action's receipt is filed moments before its record is removed, so it is among the last. */
const RECENT = 200;

/** Finishes what a guard that died left half done. It runs before any request is served. */
export async function recover(guard: Guard): Promise<void> {
  const { receipts, actions, runGuard, settler } = guard;
  if (receipts.announced.length + actions.all.length === 0) return;
  const filed = new Map(
    receipts.ledger
      .page(RECENT)
      .receipts.filter(({ dispatch, kind }) => dispatch !== null || kind === 'direct')
      .map((receipt) => [receipt.id, receipt]),
  );
  for (const receipt of receipts.announced) {
    if (filed.get(receipt.id)?.changeSet) receipts.withdraw(receipt.id);
    else filed.set(receipt.id, await finishWriting(receipt, guard));
  }
  for (const { receipt } of actions.all) {
    const done = filed.get(receipt.id);
    if (done && !done.unchecked) {
      const { kept, restored } = receipts.changesOf(done);
      await runGuard.accept([...kept, ...restored].map(({ path }) => path));
      actions.remove(receipt.id);
      await runGuard.end(receipt.id);
    } else if (done ?? receipt.dispatch?.by === 'sink') {
      await settler.finish(receipt.id, { interrupted: true });
    }
  }
}

async function finishWriting(planned: Receipt, { receipts, runGuard, store, holds }: Guard): Promise<Receipt> {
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
    ? `and its next start could not write ${receipts.name([...failed])}: ${failures[0].cause}. That was left as it is.`
    : 'and its next start finished it.';
  const detail = [planned.detail, `The guard stopped during this ${isUndo ? 'undo' : 'restore'}, ${ending}`];
  const receipt = receipts.withChanges(
    { ...planned, outcome: failed.size > 0 ? 'held' : planned.outcome, detail: detail.filter(Boolean).join(' ') },
    isUndo
      ? { kept: kept.filter(isDone), restored }
      : { kept: [...kept, ...restored.filter((change) => !isDone(change))], restored: restored.filter(isDone) },
  );
  if (receipt.outcome === 'held')
    holds.place(isUndo || planned.kind === 'direct' ? EVERY_AGENT : planned.agent, receipt.detail ?? '', receipt.id);
  return receipts.file(receipt);
}
