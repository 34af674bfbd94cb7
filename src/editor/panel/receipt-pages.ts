import { homedir } from 'node:os';
import type { PanelState } from '../../core/panel-messages';
import { labelOf } from '../../core/paths';
import type { Receipt } from '../../core/receipt';
import { messageOf } from '../../platform/errors';
import type { GuardLink } from '../guard-link';

const PAGE_SIZE = 25;

type ReceiptPages = Pick<PanelState, 'receipts' | 'moreReceipts' | 'receiptsFailure'>;

/** Reads every shown page afresh, because a review changes a receipt that is already on screen. */
export async function readReceiptPages(link: GuardLink, pages: number): Promise<ReceiptPages> {
  if (link.state.kind !== 'up') return { receipts: [], moreReceipts: false };
  const places = { roots: link.state.status.roots, home: homedir() };
  const receipts: Receipt[] = [];
  let before: number | undefined;
  try {
    for (let page = 0; page < pages; page++) {
      const found = await link.call('receipts', { limit: PAGE_SIZE, before });
      receipts.push(...found.receipts.map((receipt) => labelled(receipt, (path) => labelOf(path, places))));
      before = found.next;
      if (before === undefined) break;
    }
    return { receipts, moreReceipts: before !== undefined };
  } catch (error) {
    return { receipts, moreReceipts: false, receiptsFailure: messageOf(error) };
  }
}

const labelled = (receipt: Receipt, label: (path: string) => string): Receipt => ({
  ...receipt,
  effects: receipt.effects.map((effect) =>
    effect.kind === 'file' ? { ...effect, path: label(effect.path) } : effect,
  ),
  kept: receipt.kept.map(label),
  restored: receipt.restored.map(label),
});
