import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Receipt } from '../../core/receipt';
import { belongsTo, namedRunOf, stretchesOf, type ReceiptGroup } from '../../core/timeline';
import { UserError } from '../../platform/errors';
import type { Ledger } from '../receipts/ledger';

/** How many receipts are read before decisions get their turn. */
export const SLICE = 200;

export async function* newestFirst(ledger: Ledger): AsyncGenerator<Receipt> {
  let before: number | undefined;
  do {
    const page = ledger.page(SLICE, before);
    yield* page.receipts;
    before = page.next;
    await nextTurn();
  } while (before !== undefined);
}

export async function* receiptsOf(run: ReceiptGroup, ledger: Ledger): AsyncGenerator<Receipt> {
  for await (const receipt of newestFirst(ledger)) if (belongsTo(receipt, run)) yield receipt;
}

/** Takes the id of a run, a conversation or a receipt, or the start of one. */
export async function findRun(id: string, ledger: Ledger): Promise<ReceiptGroup> {
  for await (const receipt of newestFirst(ledger)) {
    if (receipt.id.startsWith(id)) return namedRunOf(receipt) ?? stretchAround(receipt, ledger);
    for (const kind of ['run', 'conversation'] as const) {
      const named = receipt[kind];
      if (named?.startsWith(id)) return { kind, id: named };
    }
  }
  throw new UserError(`No run, conversation or receipt has the id ${id}.`);
}

async function stretchAround(receipt: Receipt, ledger: Ledger): Promise<ReceiptGroup> {
  const loose = [{ id: receipt.id, at: receipt.at }];
  for await (const other of newestFirst(ledger))
    if (other.agent === receipt.agent && !namedRunOf(other)) loose.push({ id: other.id, at: other.at });
  return stretchesOf(receipt.agent, loose.reverse()).find((stretch) => belongsTo(receipt, stretch))!;
}
