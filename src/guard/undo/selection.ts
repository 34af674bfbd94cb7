import { reversed, type PathChange } from '../../core/entries';
import { isAtOrBelow } from '../../core/paths';
import type { Receipt } from '../../core/receipt';
import type { ReceiptGroup } from '../../core/timeline';
import { UserError } from '../../platform/errors';
import { canBeRedone, type UndoPreview, type UndoRequest } from '../../protocol/undo';
import { counted } from '../../text/storage-text';
import { findRun, newestFirst, receiptsOf } from '../history/walk';
import type { Receipts } from '../receipts/receipts';

export interface Selection extends Pick<UndoPreview, 'verb' | 'subject'> {
  /** The id of the receipt, run or conversation. */
  undoes: string;
  /** For each receipt, newest first, the steps to take: `before` is what it left, and `after` what is wanted. */
  batches: PathChange[][];
}

/** Finds the recorded changes that a request is about. */
export async function select(request: UndoRequest, receipts: Receipts): Promise<Selection> {
  if (request.redo) return ofReceipt(await latestUndo(request, receipts), request, receipts);
  return request.wholeRun ? ofRun(request, receipts) : ofReceipt(receipts.get(request.id), request, receipts);
}

function ofReceipt(receipt: Receipt, { part, paths }: UndoRequest, receipts: Receipts): Selection {
  const { kept, restored } = receipts.changesOf(receipt);
  const chosen = part ?? (restored.length === 0 ? 'kept' : paths ? 'both' : 'restored');
  const steps = [
    ...(chosen === 'restored' ? [] : kept.map(reversed)),
    ...(chosen === 'kept' ? [] : restored),
  ];
  if (steps.length === 0)
    throw new UserError(`Receipt ${receipt.id} ${part ?? 'changed'} no file, so there is nothing to undo.`);
  const isChosen = isAtOrBelow(paths ?? []);
  const reinstates = chosen === 'both' ? !kept.some(({ path }) => isChosen(path)) : chosen === 'restored';
  const verb = reinstates ? 'Reinstate' : canBeRedone(receipt) ? 'Redo' : 'Undo';
  return { verb, subject: `receipt ${receipt.id}`, undoes: receipt.id, batches: [steps] };
}

async function ofRun({ id, part }: UndoRequest, receipts: Receipts): Promise<Selection> {
  if (part === 'restored')
    throw new UserError('What RunGuard restored is reinstated one receipt at a time, not for a whole run.');
  const group = await groupOf(id, receipts);
  const batches: PathChange[][] = [];
  for await (const receipt of receiptsOf(group, receipts.ledger))
    if (receipt.kind !== 'undo' && receipt.keptCount > 0)
      batches.push(receipts.changesOf(receipt).kept.map(reversed));
  const name = `${group.kind} ${group.id}`;
  if (batches.length === 0) throw new UserError(`The ${name} kept no change, so there is nothing to undo.`);
  return {
    verb: 'Undo',
    subject: `${name} (${counted(batches.length, 'receipt')})`,
    undoes: group.id,
    batches,
  };
}

async function groupOf(id: string, { ledger }: Receipts): Promise<ReceiptGroup> {
  const run = await findRun(id, ledger);
  if (run.kind === 'stretch') throw new UserError(`Receipt ${id} is not part of a run or a conversation.`);
  return run;
}

async function latestUndo({ id, wholeRun }: UndoRequest, receipts: Receipts): Promise<Receipt> {
  const wanted = wholeRun ? (await groupOf(id, receipts)).id : id;
  for await (const receipt of newestFirst(receipts.ledger))
    if (receipt.kind === 'undo' && [receipt.id, receipt.undoes].some((each) => each?.startsWith(wanted)))
      return receipt;
  throw new UserError(`No undo of ${id} is on record, so there is nothing to redo.`);
}
