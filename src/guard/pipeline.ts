import { isOnlyObserved } from '../core/policy/firewall';
import type { Proposal } from '../core/proposal';
import type { Receipt } from '../core/receipt';
import type { CheckResult, ProposeResult } from '../protocol/guard-api';
import { approvedWritesOf } from './assess/approved-writes';
import { isPureRead, type Assessor } from './assess/assessor';
import type { Assessment, Executor } from './contracts';
import { answerFor, answerOf } from './execute/answers';
import type { Dispatcher } from './execute/dispatcher';
import { diffOf, sidesOf } from './receipts/diffs';
import type { Receipts } from './receipts/receipts';
import { alwaysAllowing } from './review/always-allow';
import type { Pending, ReviewQueue } from './review/review-queue';
import type { Streams } from './review/streams';
import type { EditorSessions } from './state/editor-sessions';
import type { Holds } from './state/holds';
import type { TrialOptions, TrialRunner } from './trial/trial-runner';

export interface Caller {
  executor: Executor;
  /** Firebreak runs this command, so a measured one need not run again. */
  lands?: boolean;
  /** When the caller can wait no longer for a review, in epoch milliseconds. */
  deadline?: number;
  /** Resolves when the caller's connection closes. */
  gone: Promise<void>;
}

export interface PipelineParts {
  assessor: Assessor;
  trials: TrialRunner;
  holds: Holds;
  queue: ReviewQueue;
  editors: EditorSessions;
  streams: Streams;
  receipts: Receipts;
  dispatcher: Dispatcher;
}

/** The one path that every proposed action takes, whichever way it came in. */
export class Pipeline {
  constructor(private readonly parts: PipelineParts) {}

  /** The verdict alone: by reading, or with `measuring` also by trying the command in a fork. */
  async check(proposal: Proposal, measuring?: TrialOptions): Promise<CheckResult> {
    const { assessor, trials, receipts } = this.parts;
    const reading = await assessor.assess(proposal);
    const { decision, effects, learnt, measured, terms } = measuring
      ? await trials.complete(reading, measuring)
      : reading;
    measured?.release();
    return {
      ...{ ...decision, verdict: decision.rule === 'opaque' ? 'MEASURE' : decision.verdict, effects, learnt },
      measurement: measured && (await receipts.measurementOf(measured, proposal.env)),
      diffs: measured?.sides.map((sides) => diffOf(sides, assessor.decisionContext(terms).label)),
    };
  }

  async submit(proposal: Proposal, caller: Caller): Promise<ProposeResult> {
    const { streams, queue, trials, assessor } = this.parts;
    const reading = this.unlessHeld(await assessor.assess(proposal));
    const stream = await streams.follow(reading);
    if (stream.refusal) return answerOf(stream.refusal);
    const twin = stream.id ? queue.get(stream.id) : queue.twinOf(proposal);
    if (twin?.approvedAt && twin.prior === reading.prior && reading.decision.verdict !== 'BLOCK') {
      queue.take(twin.receipt.id);
      return answerFor(
        await this.parts.dispatcher.admit(
          { ...reading, admitted: twin.admitted },
          twin.receipt,
          caller.executor,
        ),
      );
    }
    const assessment = await trials.complete(reading, { gone: caller.gone, toLand: caller.lands });
    try {
      const draft = await this.parts.receipts.draftFor(
        assessment,
        stream.id ?? queue.twinOf(proposal)?.receipt.id,
      );
      streams.note(proposal, draft.id);
      if (
        assessment.decision.verdict !== 'QUARANTINE' ||
        isOnlyObserved(assessment.decision, assessment.terms.policy)
      )
        return await this.conclude(assessment, draft, caller);
      const always = await alwaysAllowing(assessment, draft, assessor);
      // The fork is released before the wait for a person, not after it.
      return this.quarantine(assessment, draft, always, caller);
    } finally {
      assessment.measured?.release();
    }
  }

  private async conclude(
    assessment: Assessment,
    draft: Receipt,
    { executor }: Caller,
  ): Promise<ProposeResult> {
    const { streams, receipts, queue, dispatcher } = this.parts;
    const { decision, measured } = assessment;
    const superseded = queue.get(draft.id) && queue.take(draft.id);
    superseded?.answer(answerOf({ ...draft, detail: 'A later proposal took the place of this one.' }));
    if (decision.verdict === 'BLOCK' && !isOnlyObserved(decision, assessment.terms.policy))
      return answerOf(streams.refuse(receipts.file(draft)));
    const lands = measured?.watch && decision.verdict === 'ALLOW' && !measured.holdsToken;
    return answerFor(
      await (lands
        ? dispatcher.land(assessment, measured, draft)
        : dispatcher.admit(assessment, draft, executor)),
    );
  }

  private unlessHeld(assessment: Assessment): Assessment {
    const hold = this.parts.holds.on(assessment.proposal.agent);
    if (
      !hold ||
      assessment.terms.policy.mode === 'observe' ||
      assessment.decision.verdict === 'BLOCK' ||
      isPureRead(assessment)
    )
      return assessment;
    const reason = `This agent is held, so its writes and commands are refused. Stop and ask the user to release it in the Firebreak panel. ${hold.reason}`;
    return { ...assessment, decision: { verdict: 'BLOCK', rule: 'held', reason } };
  }

  private async quarantine(
    assessment: Assessment,
    draft: Receipt,
    always: Pending['always'],
    { executor, deadline = Infinity, gone }: Caller,
  ): Promise<ProposeResult> {
    const { queue, receipts, editors, assessor } = this.parts;
    const { proposal, plan, terms, target, prior } = assessment;
    const earlier = queue.get(draft.id);
    const receipt: Receipt = { ...draft, at: earlier?.receipt.at ?? draft.at, outcome: 'awaiting-review' };
    const resolver = assessor.resolver(terms);
    const sides = plan
      ? sidesOf(
          plan.changes.map((change) => (change.unknown ? { ...change, before: undefined } : change)),
          (path, entry) => resolver.contentAt({ path, entry }, plan),
        )
      : (assessment.measured?.sides ?? []);
    queue.put({ receipt, proposal, target, prior, sides, always, admitted: approvedWritesOf(assessment) });
    if (!earlier || earlier.approvedAt) receipts.file(receipt);

    const until = Math.min(deadline, Date.now() + terms.policy.review.wait * 1000);
    if (editors.all.length === 0 || until <= Date.now()) return answerOf(receipt);
    return queue.wait(receipt.id, { executor, proposal, until }, gone, answerOf(receipt));
  }
}
