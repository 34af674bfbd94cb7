import { onlyReads } from '../core/effects';
import type { Proposal } from '../core/proposal';
import type { Answer, Opinion } from '../core/protocol';
import type { Receipt } from '../core/receipt';
import { answerFor, answerOf } from './answers';
import type { Dispatcher, Executor } from './dispatcher';
import type { Holds } from './holds';
import type { Assessment, Judge } from './judge';
import type { People } from './people';
import { sidesOf } from './receipts/diffs';
import type { Receipts } from './receipts/receipts';
import type { ReviewQueue } from './review-queue';
import type { Streams } from './streams';

export interface Caller {
  executor: Executor;
  /** The most seconds that the caller can wait for a review. */
  wait?: number;
  /** Resolves when the caller's connection closes. */
  gone: Promise<void>;
}

export interface PipelineParts {
  judge: Judge;
  holds: Holds;
  queue: ReviewQueue;
  people: People;
  streams: Streams;
  receipts: Receipts;
  dispatcher: Dispatcher;
}

/** The one path that every proposed action takes, whichever way it came in. */
export class Pipeline {
  constructor(private readonly parts: PipelineParts) {}

  async check(proposal: Proposal): Promise<Opinion> {
    const { decision, effects, learnt } = await this.parts.judge.assess(proposal);
    return {
      ...decision,
      verdict: decision.rule === 'opaque' ? 'MEASURE' : decision.verdict,
      effects,
      learnt,
    };
  }

  async submit(proposal: Proposal, caller: Caller): Promise<Answer> {
    const { streams, receipts, queue } = this.parts;
    const assessment = this.unlessHeld(await this.parts.judge.assess(proposal));
    const stream = await streams.follow(assessment);
    if (stream.refusal) return answerOf(stream.refusal);
    const twin = stream.id ? queue.get(stream.id) : queue.twinOf(proposal);
    const draft = await receipts.draftFor(assessment, stream.id ?? twin?.receipt.id);
    streams.note(proposal, draft.id);

    const { verdict } = assessment.decision;
    const approved =
      twin?.approvedAt !== undefined && twin.target === assessment.target && twin.prior === assessment.prior;
    if (verdict === 'QUARANTINE' && !(approved && queue.get(draft.id) === twin))
      return this.quarantine(assessment, draft, caller);

    const superseded = twin && queue.take(draft.id);
    const answer =
      verdict === 'BLOCK'
        ? answerOf(streams.refuse(receipts.file(draft)))
        : answerFor(
            await this.parts.dispatcher.admit(
              assessment,
              { ...draft, review: twin?.receipt.review },
              caller.executor,
            ),
          );
    superseded?.answer({
      ...answer,
      admitted: false,
      outcome: 'prevented',
      message: 'Firebreak: a later proposal took the place of this one.',
    });
    return answer;
  }

  private unlessHeld(assessment: Assessment): Assessment {
    const hold = this.parts.holds.on(assessment.proposal.agent);
    if (!hold || assessment.decision.verdict === 'BLOCK' || onlyReads(assessment.effects)) return assessment;
    const reason = `This agent is held, so its writes and commands are refused. Stop and ask the user to release it in the Firebreak panel. ${hold.reason}`;
    return { ...assessment, decision: { verdict: 'BLOCK', rule: 'held', reason } };
  }

  private async quarantine(
    assessment: Assessment,
    draft: Receipt,
    { executor, wait = Infinity, gone }: Caller,
  ): Promise<Answer> {
    const { queue, receipts, people, judge } = this.parts;
    const { proposal, plan, terms, target, prior } = assessment;
    const earlier = queue.get(draft.id);
    const receipt: Receipt = { ...draft, at: earlier?.receipt.at ?? draft.at, outcome: 'awaiting-review' };
    const survey = judge.survey(terms);
    const sides = plan ? sidesOf(plan.changes, (path, entry) => survey.contentAt({ path, entry }, plan)) : [];
    queue.put({ receipt, proposal, target, prior, sides });
    if (!earlier || earlier.approvedAt) receipts.file(receipt);

    const seconds = people.windows.length > 0 ? Math.min(wait, terms.policy.review.wait) : 0;
    if (seconds <= 0) return answerOf(receipt);
    return queue.wait(
      receipt.id,
      { executor, proposal, until: Date.now() + seconds * 1000 },
      gone,
      answerOf(receipt),
    );
  }
}
