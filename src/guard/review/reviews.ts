import { decide } from '../../core/policy/firewall';
import type { Change } from '../../core/proposal';
import { RECEIPT_LIST_LIMIT, type Receipt, type Review } from '../../core/receipt';
import { UserError } from '../../platform/errors';
import { resolvePath } from '../../platform/resolve-path';
import { Serial } from '../../platform/serial';
import type { ReviewResult } from '../../protocol/guard-api';
import type { Assessor } from '../assess/assessor';
import type { Assessment, Executor } from '../contracts';
import { answerFor, answerOf } from '../execute/answers';
import type { Dispatcher } from '../execute/dispatcher';
import { Landing } from '../execute/landing';
import { textOnDisk, writeSteps } from '../execute/writer';
import type { Receipts } from '../receipts/receipts';
import type { EditorPeer, EditorSessions } from '../state/editor-sessions';
import { redactorFor } from '../state/redactor';
import type { WorkspaceInfo } from '../state/workspace-info';
import { chosenPart } from './partial-approval';
import { revisionOf, type Pending, type ReviewQueue } from './review-queue';
import type { Streams } from './streams';

export interface ReviewsParts {
  workspaceInfo: WorkspaceInfo;
  assessor: Assessor;
  queue: ReviewQueue;
  editors: EditorSessions;
  streams: Streams;
  receipts: Receipts;
  dispatcher: Dispatcher;
}

const reviewOf = (result: Review['result'], note?: string): Review => ({
  result,
  at: new Date().toISOString(),
  note,
});

const DROPPED_BY_REVIEW = 'None of its changes were applied, apart from build output and caches.';

const CHANGED: ReviewResult = {
  result: 'stale',
  message: 'The agent changed this proposal after you saw it, so nothing was applied. Look at it again.',
};

const buffersOf = (changes: readonly Change[]) => changes.filter((change) => change.op === 'buffer');

/** A person's verdict on a pending item. */
export class Reviews {
  private readonly serial = new Serial();

  constructor(private readonly parts: ReviewsParts) {}

  approve(id: string, revision?: string, paths?: readonly string[]): Promise<ReviewResult> {
    return this.serial.run(async () => {
      const { queue, assessor, receipts, dispatcher } = this.parts;
      const item = queue.awaiting(id);
      if (item.staged ?? item.requests) return this.approveAfterStart(item, revision);
      const assessment = {
        ...(await assessor.assess(queue.waiterFor(item)?.proposal ?? item.proposal)),
        admitted: item.admitted,
      };
      const staleness = await this.staleness(item, assessment);
      const seen = revision ?? revisionOf(item);
      if ([item, queue.awaiting(id)].some((each) => revisionOf(each) !== seen)) {
        return CHANGED;
      }
      if (assessment.decision.rule === 'policy-error') throw new UserError(assessment.decision.reason);
      if (staleness) {
        const detail = `The approval is stale: ${staleness}. Nothing was applied; the agent must propose it again.`;
        this.close({ ...item.receipt, review: reviewOf('stale'), detail });
        return { result: 'stale', message: detail };
      }

      if (paths && item.sides.some(({ path }) => !paths.includes(path)))
        return this.approvePart(item, assessment, paths);
      const receipt: Receipt = { ...item.receipt, outcome: 'prevented', review: reviewOf('approved') };
      if (
        !queue.waiterFor(item) &&
        (!assessment.plan || assessment.plan.changes.some((change) => change.unknown))
      ) {
        const detail = 'Approved after the agent moved on. One identical retry will run.';
        queue.put({ ...item, receipt, approvedAt: Date.now() });
        receipts.file({ ...receipt, detail });
        return { result: 'approved', message: detail };
      }
      const dispatched = await queue.takeFor(item, async (waiter) => {
        const admitted = await dispatcher.admit(
          assessment,
          receipt,
          waiter?.executor ?? this.lateExecutor(item),
        );
        waiter?.answer(answerFor(admitted));
        return admitted;
      });
      if (dispatched.running) return { result: 'approved', message: 'Approved. The agent is going on.' };
      const { outcome, detail = '' } = dispatched.receipt;
      return outcome === 'kept'
        ? { result: 'approved', message: 'Approved and applied.' }
        : { result: 'stale', message: detail };
    });
  }

  reject(id: string, note?: string): Promise<ReviewResult> {
    return this.serial.run(async () => {
      const cleanNote = note?.trim() ? await redactorFor(this.parts.workspaceInfo)(note.trim()) : undefined;
      const { receipt, staged, requests } = this.parts.queue.awaiting(id);
      const detail = staged ? DROPPED_BY_REVIEW : undefined;
      this.close({ ...receipt, detail, review: reviewOf('rejected', cleanNote) });
      const result = staged
        ? DROPPED_BY_REVIEW
        : requests
          ? 'The command does not get it.'
          : 'Nothing was changed.';
      return { result: 'rejected', message: `Rejected. ${result}` };
    });
  }

  /** For a command that has run in the sandbox, or still does. It is not run again. */
  private async approveAfterStart(item: Pending, revision = revisionOf(item)): Promise<ReviewResult> {
    const { queue, assessor, receipts, dispatcher, editors } = this.parts;
    if (revision !== revisionOf(item)) return CHANGED;
    const { staged, requests = [] } = item;
    const receipt: Receipt = {
      ...item.receipt,
      outcome: 'prevented',
      review: reviewOf('approved'),
      detail: undefined,
    };
    if (!staged) {
      const waiter = queue.take(receipt.id);
      const detail = waiter
        ? 'Approved. The command is going on.'
        : 'Approved after the command moved on. It will be allowed when the command is run again.';
      if (!waiter || requests.every(({ kind }) => kind === 'network'))
        queue.put({ ...item, receipt, approvedAt: Date.now() });
      const filed = receipts.file({ ...receipt, outcome: waiter ? 'kept' : 'prevented', detail });
      waiter?.answer(answerFor({ receipt: filed, running: true }));
      return { result: 'approved', message: detail };
    }
    const assessment = await assessor.assess(item.proposal);
    if (assessment.decision.rule === 'policy-error') throw new UserError(assessment.decision.reason);
    const { verdict, reason } = decide(item.receipt.effects, assessor.decisionContext(assessment.terms));
    const wasUnsaved = (path: string) =>
      item.receipt.effects.some(
        (effect) => effect.kind === 'file' && effect.path === path && effect.loses === 'unsaved',
      );
    const unsaved = staged.changes
      .map(({ path }) => path)
      .filter((path) => editors.isUnsaved(path) && !wasUnsaved(path));
    const outdated = [...new Landing(staged).outdated, ...unsaved];
    if (verdict === 'BLOCK' || outdated.length > 0) {
      const why =
        verdict === 'BLOCK'
          ? `it is now blocked (${reason})`
          : `${receipts.name(outdated)} changed after the command ran`;
      const detail = `The approval is stale: ${why}. Nothing was applied; the agent must run it again.`;
      this.close({ ...item.receipt, review: reviewOf('stale'), detail });
      return { result: 'stale', message: detail };
    }
    const landed = await queue.takeFor(item, async (waiter) => {
      const filed = await dispatcher.land(staged, assessment, receipt);
      waiter?.answer(answerOf(filed));
      return filed;
    });
    return landed.outcome === 'kept'
      ? { result: 'approved', message: 'Approved and applied.' }
      : { result: 'stale', message: landed.detail ?? '' };
  }

  /** An agent can only carry its whole edit out, so Firebreak writes the part and tells it. */
  private async approvePart(
    item: Pending,
    whole: Assessment,
    paths: readonly string[],
  ): Promise<ReviewResult> {
    const { queue, assessor, receipts, dispatcher } = this.parts;
    const part = await chosenPart(item, whole, paths, assessor);
    const rest = item.sides.map(({ path }) => path).filter((path) => !paths.includes(path));
    const detail = `The user approved only ${receipts.name(paths)}, which is now applied, and rejected ${receipts.name(rest)}. Do not send this edit again.`;
    const review = { ...reviewOf('approved'), only: paths.slice(0, RECEIPT_LIST_LIMIT) };
    const waiter = queue.take(item.receipt.id);
    const { receipt } = await dispatcher.admit(
      part,
      { ...item.receipt, outcome: 'prevented', review, detail },
      this.lateExecutor(part),
    );
    waiter?.answer(answerOf(receipt));
    return receipt.outcome === 'kept'
      ? { result: 'approved', message: `Applied ${receipts.name(paths)}, and rejected the rest.` }
      : { result: 'stale', message: receipt.detail ?? '' };
  }

  private close(receipt: Receipt): void {
    const { queue, receipts, streams } = this.parts;
    const closed = streams.refuse(receipts.file({ ...receipt, outcome: 'prevented' }));
    queue.take(receipt.id)?.answer(answerOf(closed));
  }

  /** Why what the person saw is no longer what would happen. */
  private async staleness(
    item: Pending,
    { decision, target, prior, plan }: Assessment,
  ): Promise<string | undefined> {
    const { workspaceInfo, editors } = this.parts;
    if (decision.verdict === 'BLOCK') return `it is now blocked (${decision.reason})`;
    if (!plan && prior !== item.prior) return 'a script that the command runs changed after it was proposed';
    if (target !== item.target || prior !== item.prior)
      return `${workspaceInfo.label(item.sides[0]?.path ?? '')}${item.sides.length > 1 ? ', or another of its files,' : ''} changed after this was proposed`;
    for (const change of plan?.changes ?? []) {
      const wasUnsaved = item.receipt.effects.some(
        (effect) => effect.kind === 'file' && effect.path === change.path && effect.loses === 'unsaved',
      );
      if (!change.buffer && !wasUnsaved && editors.isUnsaved(change.path))
        return `${workspaceInfo.label(change.path)} now has unsaved changes`;
    }
    const { action } = item.proposal;
    for (const { path, base } of action.kind === 'edit' ? buffersOf(action.changes) : []) {
      const inEditor = await this.editorFor(path)
        ?.call('readBuffer', { path })
        .catch(() => null);
      if ((inEditor ?? textOnDisk(resolvePath(path))) !== base)
        return `${workspaceInfo.label(path)} changed after this was proposed`;
    }
    return undefined;
  }

  /** An editor applies late text edits where it can, so that encodings and unsaved typing are kept. */
  private lateExecutor({ proposal: { agent, action } }: Pick<Pending, 'proposal'>): Executor {
    const buffers = action.kind === 'edit' ? buffersOf(action.changes) : [];
    const editor = buffers[0] && this.editorFor(buffers[0].path);
    if (!editor) return 'sink';
    return async (plan) => {
      const inEditor = await Promise.all(buffers.map(({ path }) => editor.call('readBuffer', { path })));
      if (inEditor.includes(null)) return writeSteps(plan.steps);
      if (!(await editor.call('writeBuffers', { agent, buffers })))
        throw new Error('the document changed meanwhile');
      writeSteps(plan.steps.filter((step) => step.op !== 'buffer'));
    };
  }

  private editorFor(path: string): EditorPeer | undefined {
    return this.parts.editors.withUnsaved(resolvePath(path)) ?? this.parts.editors.all[0];
  }
}
