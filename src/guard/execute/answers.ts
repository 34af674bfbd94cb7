import type { Receipt } from '../../core/receipt';
import type { FinishResult, ProposeResult } from '../../protocol/guard-api';
import type { DispatchResult } from './dispatcher';

/** What an agent is told about a receipt. */
export function answerFor({ receipt, running, ticket }: DispatchResult): ProposeResult {
  const { id, verdict, rule, reason, outcome } = receipt;
  return {
    id,
    verdict,
    rule,
    reason,
    admitted: running,
    ticket,
    outcome: running ? undefined : outcome,
    message: running ? reason : messageFor(receipt),
  };
}

export const answerOf = (receipt: Receipt): ProposeResult => answerFor({ receipt, running: false });

export function finishResultOf(receipt: Receipt): FinishResult {
  const { outcome, verdict, rule, reason, confinement } = receipt;
  const message = outcome === 'kept' ? undefined : messageFor(receipt);
  return { outcome, message, ...(confinement === 'staged' && { decision: { verdict, rule, reason } }) };
}

function messageFor({
  outcome,
  verdict,
  reason,
  detail,
  review,
  outputWithheld,
  id,
  confinement,
}: Receipt): string {
  if (outcome === 'kept') return review?.only ? `Firebreak: ${detail}` : reason;
  if (outcome === 'awaiting-review')
    return `Firebreak: waiting for review; continue with other work. ${reason}${confinement === 'staged' ? ` ${detail} Its id is ${id}.` : ''}`;
  if (review?.result === 'rejected') {
    return `Firebreak: the user rejected this. ${review.note ? `Their note: ${review.note}` : 'Do not retry it; take another way or ask.'}`;
  }
  if (outputWithheld) return `Firebreak withheld this command's output. ${detail}`;
  return verdict === 'BLOCK' && (!detail || confinement === 'staged')
    ? `Firebreak blocked this. ${detail ?? reason}`
    : `Firebreak: ${detail ?? reason}`;
}
