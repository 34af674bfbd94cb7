import { CapabilityAuthority, type Binding } from '../../core/capability';
import { digestOf } from '../../core/digest';
import type { Proposal } from '../../core/proposal';
import type { Receipt } from '../../core/receipt';
import { messageOf } from '../../platform/errors';
import { isDiskFull, unlessDiskFull, type Reserve } from '../../platform/reserve';
import type { ProposeResult } from '../../protocol/guard-api';
import type { RunGuard } from '../../runguard/runguard';
import type { BlobStore } from '../../runguard/store';
import { approvedWritesOf, scanModeFor } from '../assess/approved-writes';
import { isPureRead, type Assessor } from '../assess/assessor';
import type { Assessment, EditPlan, Executor, TrialResult } from '../contracts';
import type { Receipts } from '../receipts/receipts';
import type { EditorSessions } from '../state/editor-sessions';
import type { OpenActions } from '../state/open-actions';
import { extendEditCheckpoint, openEditCheckpoint } from '../verify/edit-checkpoint';
import type { Verifier } from '../verify/verifier';
import { TrialApplier } from './apply-trial';
import { writeSteps } from './writer';

const EDIT_CHECKPOINT_MS = 60_000;
const COMMAND_CHECKPOINT_MS = 10 * 60_000;

/** An action under way has no outcome yet. */
export interface DispatchResult {
  running: boolean;
  landed?: ProposeResult['landed'];
  receipt: Receipt;
}

export interface DispatcherParts {
  assessor: Assessor;
  runGuard: RunGuard;
  store: BlobStore;
  editors: EditorSessions;
  actions: OpenActions;
  receipts: Receipts;
  verifier: Verifier;
  reserve: Reserve;
}

/** The way from an ALLOW or an approval to a running action: capability, checkpoint, dispatch. */
export class Dispatcher {
  private readonly authority = new CapabilityAuthority();

  constructor(private readonly parts: DispatcherParts) {}

  async admit(assessment: Assessment, draft: Receipt, executor: Executor): Promise<DispatchResult> {
    const { runGuard, actions, receipts, verifier } = this.parts;
    if (isPureRead(assessment)) return this.admitRead(assessment, draft);
    const continues = actions.get(draft.id) !== undefined;
    let plan: EditPlan | undefined;
    try {
      // The first checkpoint of a large workspace can outlast a capability, so a command's comes first.
      if (!assessment.plan)
        await runGuard.begin(
          draft.id,
          scanModeFor(assessment.learnt, { ...assessment, admitted: approvedWritesOf(assessment) }),
        );
      plan = this.open(assessment, draft, executor);
    } catch (error) {
      if (continues) await verifier.finish(draft.id, {});
      if (!assessment.plan) await runGuard.end(draft.id);
      // An approval that found no room is not spent: its item waits on.
      if (isDiskFull(error) && draft.review && !continues) throw error;
      const refused = didNotRun(draft, error);
      if (!continues) await unlessDiskFull(() => receipts.file(refused));
      return { running: false, receipt: refused };
    }
    if (!plan || executor === 'agent') return { running: true, receipt: draft };
    try {
      if (executor === 'sink') writeSteps(plan.steps);
      else await executor(plan);
    } catch (error) {
      return { running: false, receipt: await verifier.finish(draft.id, { writeFailure: messageOf(error) }) };
    }
    return { running: false, receipt: await verifier.finish(draft.id, {}) };
  }

  /** Applies what a command did in the fork, in place of running it again. */
  async land(assessment: Assessment, measured: TrialResult, draft: Receipt): Promise<DispatchResult> {
    const { assessor, receipts, verifier } = this.parts;
    const applier = new TrialApplier(measured, assessor.classifier(assessment.terms.policy));
    try {
      const conflicts = await applier.conflicts();
      if (conflicts.length > 0)
        throw new Error(
          `there is a conflict, because ${receipts.name(conflicts)} changed while it was being measured`,
        );
      this.open(assessment, draft, 'sink', applier.plan);
    } catch (error) {
      return { running: false, receipt: receipts.file(didNotRun(draft, error)) };
    }
    const { exitCode = 1, output } = measured.trial.observation;
    try {
      applier.write();
    } catch (error) {
      return { running: false, receipt: await verifier.finish(draft.id, { writeFailure: messageOf(error) }) };
    }
    const receipt = await verifier.finish(draft.id, { exitCode });
    return { running: false, receipt, landed: receipt.outcome === 'kept' ? { exitCode, output } : undefined };
  }

  /** A read has nothing to check afterwards, so it opens no checkpoint and its receipt is complete at once. */
  private admitRead(assessment: Assessment, draft: Receipt): DispatchResult {
    const { receipts } = this.parts;
    try {
      const { capability } = this.authorize(assessment);
      return {
        running: true,
        receipt: receipts.file({
          ...draft,
          capability,
          dispatch: { at: new Date().toISOString(), by: 'agent' },
          outcome: 'kept',
        }),
      };
    } catch (error) {
      return { running: false, receipt: receipts.file(didNotRun(draft, error)) };
    }
  }

  /** Issues a capability for what was judged, and redeems it against what is there now. */
  private authorize(assessment: Assessment) {
    const { assessor } = this.parts;
    const { proposal } = assessment;
    const capability = this.authority.issue(bindingOf(proposal, assessment));
    const terms = assessor.policyContext(proposal);
    const present = assessor.locate(proposal, terms, Object.keys(assessment.trust?.scripts ?? {}));
    this.authority.redeem(capability, bindingOf(proposal, { ...present, terms }));
    return {
      terms,
      plan: present.plan,
      capability: { id: capability.id, expiresAt: new Date(capability.expiresAt).toISOString() },
    };
  }

  /** Synchronous, so that nothing in this process comes between the last look and the write. */
  private open(
    assessment: Assessment,
    draft: Receipt,
    executor: Executor,
    trialPlan?: EditPlan,
  ): EditPlan | undefined {
    const { store, editors, actions, verifier, reserve } = this.parts;
    reserve.ensure();
    const { terms, plan = trialPlan, capability } = this.authorize(assessment);
    const now = Date.now();
    // After a hook, the agent's own permission prompt may keep an edit waiting.
    const expiresAt = now + (plan && !assessment.proposal.call ? EDIT_CHECKPOINT_MS : COMMAND_CHECKPOINT_MS);
    const streaming = actions.get(draft.id);
    if (streaming?.edit && plan) {
      extendEditCheckpoint(streaming.edit, plan);
      streaming.expiresAt = expiresAt;
    } else {
      const at = new Date(now).toISOString();
      const receipt: Receipt = {
        ...draft,
        capability,
        checkpoint: { at },
        dispatch: { at, by: executor === 'agent' ? 'agent' : 'sink' },
      };

      actions.add({
        receipt,
        terms,
        openedAt: now,
        expiresAt,
        admitted: approvedWritesOf(assessment),
        call: assessment.proposal.call,
        edit: plan && openEditCheckpoint(plan, store, editors.isUnsaved),
      });
    }
    if (plan) verifier.expect(draft.id, plan);
    return plan;
  }
}

const didNotRun = (draft: Receipt, error: unknown): Receipt => ({
  ...draft,
  detail: isDiskFull(error)
    ? 'It did not run: the disk is too full for a checkpoint. Ask the user to free some space.'
    : `It did not run: ${messageOf(error)}. Propose it again.`,
});

function bindingOf(
  { agent, action }: Proposal,
  { terms, target, prior }: Pick<Assessment, 'terms' | 'target' | 'prior'>,
): Binding {
  return {
    run: digestOf(terms.scopes.length > 0 ? [terms.run, terms.scopes] : null),
    agent,
    policyDigest: terms.policyDigest,
    target,
    prior,
    payload: digestOf(action),
  };
}
