import { isOnlyObserved } from '../../core/policy/firewall';
import type { Proposal } from '../../core/proposal';
import type { Receipt } from '../../core/receipt';
import type { ProposeResult } from '../../protocol/guard-api';
import { approvedWritesOf } from '../assess/approved-writes';
import { isPureRead, type Assessor } from '../assess/assessor';
import type { Assessment, Caller } from '../contracts';
import { answerOf } from '../execute/answers';
import { sidesOf } from '../receipts/diffs';
import type { Receipts } from '../receipts/receipts';
import type { EditorSessions } from '../state/editor-sessions';
import { EVERY_AGENT, type Holds } from '../state/holds';
import { alwaysAllowing } from './always-allow';
import type { ReviewQueue } from './review-queue';

export interface ApprovalsParts {
  assessor: Assessor;
  holds: Holds;
  queue: ReviewQueue;
  editors: EditorSessions;
  receipts: Receipts;
}

export const needsReview = ({ decision, terms }: Assessment): boolean =>
  decision.verdict === 'QUARANTINE' && !isOnlyObserved(decision, terms.policy);

export const isBlocked = ({ decision, terms }: Assessment): boolean =>
  decision.verdict === 'BLOCK' && !isOnlyObserved(decision, terms.policy);

/** What stands between a verdict and going ahead: a hold, or the wait for a person. */
export class Approvals {
  constructor(private readonly parts: ApprovalsParts) {}

  unlessHeld(assessment: Assessment): Assessment {
    const hold = this.parts.holds.on(assessment.proposal.agent);
    if (
      !hold ||
      assessment.terms.policy.mode === 'observe' ||
      assessment.decision.verdict === 'BLOCK' ||
      isPureRead(assessment)
    )
      return assessment;
    const who = [assessment.proposal.agent, EVERY_AGENT].includes(hold.agent)
      ? 'This agent'
      : `An agent (${hold.agent}) that could be this caller`;
    const reason = `${who} is held, so its writes and commands are refused. Stop and ask the user to release it in the Firebreak panel. ${hold.reason}`;
    return { ...assessment, decision: { verdict: 'BLOCK', rule: 'held', reason } };
  }

  /** Queues an item. Its caller waits for the verdict if a person is there to give one. */
  async ask(
    assessment: Assessment,
    draft: Receipt,
    { executor, deadline = Infinity, gone }: Caller,
  ): Promise<ProposeResult> {
    const { queue, receipts, editors, assessor } = this.parts;
    const { proposal, plan, terms, target, prior, staged } = assessment;
    const always = staged ? undefined : await alwaysAllowing(assessment, draft, assessor);
    const earlier = queue.get(draft.id);
    const receipt: Receipt = { ...draft, at: earlier?.receipt.at ?? draft.at, outcome: 'awaiting-review' };
    const resolver = assessor.resolver(terms);
    const sides = plan
      ? sidesOf(
          plan.changes.map((change) => (change.unknown ? { ...change, before: undefined } : change)),
          (path, entry) => resolver.contentAt({ path, entry }, plan),
        )
      : (assessment.measured?.sides ?? []);
    queue.put({
      receipt,
      proposal,
      target,
      prior,
      sides,
      always,
      staged,
      admitted: approvedWritesOf(assessment),
    });
    if (!earlier || earlier.approvedAt) receipts.file(receipt);

    const until = Math.min(deadline, Date.now() + terms.policy.review.wait * 1000);
    if (editors.all.length === 0 || until <= Date.now()) return answerOf(receipt);
    return queue.wait(receipt.id, { executor, proposal, until }, gone, answerOf(receipt));
  }

  dropResultsOf(proposal: Proposal): void {
    const { queue, receipts } = this.parts;
    for (const { receipt } of queue.resultsOf(proposal)) {
      const detail = 'A later run of the same command took the place of this result, so it was not applied.';
      const dropped = receipts.file({ ...receipt, outcome: 'prevented', detail });
      queue.take(receipt.id)?.answer(answerOf(dropped));
    }
  }

  /** Takes an item out of the queue, because a later proposal or result has its place. */
  supersede(draft: Receipt): void {
    const { queue } = this.parts;
    const waiter = queue.get(draft.id) && queue.take(draft.id);
    waiter?.answer(answerOf({ ...draft, detail: 'A later proposal took the place of this one.' }));
  }
}
