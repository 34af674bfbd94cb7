import type { TimelineState } from '../../core/timeline-messages';
import type { Receipt } from '../../core/receipt';
import { messageOf } from '../../platform/errors';
import type { GuardLink } from '../guard-link';
import { labelledReceipt } from '../panel/labels';

const PAGE_SIZE = 25;

type ReceiptPages = Pick<TimelineState, 'receipts' | 'moreReceipts' | 'receiptsFailure'>;

/** Reads every shown page afresh, because a review changes a receipt that is already on screen. */
export async function readReceiptPages(link: GuardLink, pages: number): Promise<ReceiptPages> {
  if (link.state.kind !== 'up') return { receipts: [], moreReceipts: false };
  const { roots } = link.state.status;
  const receipts: Receipt[] = [];
  let before: number | undefined;
  try {
    for (let page = 0; page < pages; page++) {
      const found = await link.call('receipts', { limit: PAGE_SIZE, before });
      receipts.push(...found.receipts.map((receipt) => labelledReceipt(receipt, roots)));
      before = found.next;
      if (before === undefined) break;
    }
    return { receipts, moreReceipts: before !== undefined };
  } catch (error) {
    return { receipts, moreReceipts: false, receiptsFailure: messageOf(error) };
  }
}
