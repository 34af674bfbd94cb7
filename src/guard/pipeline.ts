import type { Proposal } from '../core/proposal';
import type { Receipt } from '../core/receipt';
import type { CheckResult, ProposeResult } from '../protocol/guard-api';
import type { Assessor } from './assess/assessor';
import type { ConfinedRun, Moment } from './confine/confined-run';
import type { RunResults } from './confine/results';
import type { Wrappers } from './confine/wrappers';
import type { Caller } from './contracts';
import { answerFor, answerOf } from './execute/answers';
import type { Dispatcher } from './execute/dispatcher';
import { diffOf } from './receipts/diffs';
import type { Receipts } from './receipts/receipts';
import { isBlocked, needsReview, type Approvals } from './review/approvals';
import type { ReviewQueue } from './review/review-queue';
import type { Streams } from './review/streams';
import type { TrialOptions, TrialRunner } from './trial/trial-runner';
import type { Ending, Verifier } from './verify/verifier';

export interface PipelineParts {
  assessor: Assessor;
  trials: TrialRunner;
  approvals: Approvals;
  queue: ReviewQueue;
  streams: Streams;
  receipts: Receipts;
  dispatcher: Dispatcher;
  wrappers: Wrappers;
  verifier: Verifier;
}

/**
 * An action's whole life, whichever way it came in. `begin` decides it and lets it go ahead, and an approval resumes
 * at its last line. `finish` checks what its caller did; `settle` does that for a command in the sandbox.
 */
export class Pipeline {
  constructor(private readonly parts: PipelineParts) {}

  async begin(proposal: Proposal, caller: Caller): Promise<ProposeResult> {
    const { assessor, trials, approvals, queue, streams, receipts, dispatcher, wrappers } = this.parts;
    await wrappers.catchUp();
    const read = approvals.unlessHeld(await assessor.assess(proposal));
    const stream = await streams.follow(read);
    if (stream.refusal) return answerOf(stream.refusal);
    const twin = stream.id ? queue.get(stream.id) : queue.twinOf(proposal);
    if (twin?.approvedAt && twin.prior === read.prior && read.decision.verdict !== 'BLOCK') {
      queue.take(twin.receipt.id);
      return answerFor(
        await dispatcher.admit({ ...read, admitted: twin.admitted }, twin.receipt, caller.executor),
      );
    }
    const assessment = await trials.complete(read, caller);
    const draft = await receipts.draftFor(assessment, stream.id ?? queue.twinOf(proposal)?.receipt.id);
    streams.note(proposal, draft.id);
    if (needsReview(assessment)) return approvals.ask(assessment, draft, caller);
    approvals.supersede(draft);
    if (isBlocked(assessment)) return answerOf(streams.refuse(receipts.file(draft)));
    return answerFor(await dispatcher.admit(assessment, draft, caller.executor));
  }

  /** A command that redeemed its ticket is ended by its wrapper. One that ran without it was not confined. */
  async finish(id: string, ending: Ending): Promise<Receipt> {
    const { wrappers, verifier } = this.parts;
    await wrappers.settled(id);
    return verifier.finish(id, { ...ending, unconfined: wrappers.revoke(id, ending) });
  }

  /** At a confined command's exit, and at intervals while any of it runs on. */
  async settle(run: ConfinedRun, results: RunResults, moment: Moment): Promise<Receipt | undefined> {
    const { approvals, dispatcher } = this.parts;
    if (!run.staging) return results.verify(run, moment);
    if (moment.is === 'lost' || run.isAbandoned) return results.dropUnjudged(moment);
    const { look, draft, assessment: judged } = await results.judge(run, run.staging, moment);
    const assessment = approvals.unlessHeld(judged);
    if (assessment.decision.verdict === 'ALLOW' && look.conflicts.length === 0)
      return results.noteLanding(
        look,
        await dispatcher.land(look.result, assessment, draft, look.isRoutine && !results.isOwn(draft)),
      );
    await run.abandon();
    if (isBlocked(assessment))
      return results.drop({ ...draft, ...assessment.decision }, assessment.decision.reason);
    if (look.conflicts.length > 0) return results.dropForConflict(draft, look.conflicts);
    return results.review(run, { ...assessment, staged: dispatcher.landScratch(look.result) }, draft);
  }

  /** The verdict alone: by reading, or with `measuring` also by a trial that changes nothing. */
  async check(proposal: Proposal, measuring?: TrialOptions): Promise<CheckResult> {
    const { assessor, trials, receipts } = this.parts;
    const read = await assessor.assess({ ...proposal, wraps: false });
    const { decision, effects, learnt, measured, terms } = measuring
      ? await trials.complete(read, measuring)
      : read;
    return {
      ...decision,
      verdict: decision.rule === 'opaque' ? 'MEASURE' : decision.verdict,
      effects,
      learnt,
      measurement: measured && (await receipts.measurementOf(measured, proposal.env)),
      diffs: measured?.sides.map((sides) => diffOf(sides, assessor.decisionContext(terms).label)),
    };
  }
}
