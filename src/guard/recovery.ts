import { finishAnnounced } from './announced';
import type { Guard } from './guard';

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
    else filed.set(receipt.id, await finishAnnounced(receipt, guard));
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
