import type { Receipt } from '../../core/receipt';
import type { FinishResult, ProposeResult } from '../../protocol/guard-api';
import type { DispatchResult } from './dispatcher';

/** What an agent is told about a receipt. */
export function answerFor({ receipt, running, landed }: DispatchResult): ProposeResult {
  const { id, verdict, rule, reason, outcome } = receipt;
  return {
    id,
    verdict,
    rule,
    reason,
    admitted: running,
    landed,
    outcome: running ? undefined : outcome,
    message: running ? reason : messageFor(receipt),
  };
}

export const answerOf = (receipt: Receipt): ProposeResult => answerFor({ receipt, running: false });

export function finishResultOf(receipt: Receipt): FinishResult {
  return { outcome: receipt.outcome, message: receipt.outcome === 'kept' ? undefined : messageFor(receipt) };
}

function messageFor({ outcome, verdict, reason, detail, review, outputWithheld }: Receipt): string {
  if (outcome === 'kept') return review?.only ? `Firebreak: ${detail}` : reason;
  if (outcome === 'awaiting-review')
    return `Firebreak: waiting for review; continue with other work. ${reason}`;
  if (review?.result === 'rejected') {
    return `Firebreak: the user rejected this. ${review.note ? `Their note: ${review.note}` : 'Do not retry it; take another way or ask.'}`;
  }
  if (outputWithheld) return `Firebreak withheld this command's output. ${detail}`;
  return verdict === 'BLOCK' && !detail
    ? `Firebreak blocked this. ${reason}`
    : `Firebreak: ${detail ?? reason}`;
}
