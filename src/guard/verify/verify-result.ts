import { notablePaths } from '../../core/entries';
import { RECEIPT_LIST_LIMIT, type Receipt } from '../../core/receipt';
import type { VerifyResult } from '../../runguard/runguard';
import type { DriftFindings } from '../assess/drift';
import { mostTellingFirst, type Receipts } from '../receipts/receipts';

const NAMED_UNSTORED = 10;

/** Completes a receipt with what RunGuard found and did. */
export function withVerifyResult(
  draft: Receipt,
  verifyResult: VerifyResult<DriftFindings>,
  receipts: Receipts,
): Receipt {
  const { outcome, findings, unstored } = verifyResult;
  const notCheckpointed =
    unstored.length > 0 ? { paths: unstored.slice(0, NAMED_UNSTORED), count: unstored.length } : undefined;
  const receipt = receipts.withChanges(
    { ...draft, outcome, detail: explain(verifyResult, receipts), notCheckpointed },
    verifyResult,
  );
  if ((draft.learnt !== 'not-measured' && draft.confinement !== 'fenced') || findings.effects.length === 0)
    return receipt;
  // Nothing was known beforehand, so what was seen is the only account of the effects.
  const effects = mostTellingFirst([...draft.effects, ...findings.effects]);
  return { ...receipt, effects: effects.slice(0, RECEIPT_LIST_LIMIT), effectCount: effects.length };
}

function explain(
  { outcome, findings, restored, kept, failures, holdCause }: VerifyResult<DriftFindings>,
  receipts: Receipts,
): string | undefined {
  if (outcome === 'kept')
    return findings.decision && `Observe-only mode left this drift in place. ${findings.decision.reason}`;
  const [failure] = failures;
  const cause = failure
    ? `${receipts.name([failure.path])} could not be restored: ${failure.cause}`
    : holdCause;
  return [
    restored.length > 0 &&
      `RunGuard restored ${receipts.name(notablePaths(restored))}${kept.length > 0 ? ' and kept the other changes' : ''}.`,
    findings.decision?.reason,
    outcome === 'held' && `The agent is held until the user releases it, because ${cause}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
