import { CapabilityAuthority, type Binding } from '../../core/capability';
import { digestOf } from '../../core/digest';
import type { Proposal } from '../../core/proposal';
import type { Receipt } from '../../core/receipt';
import { messageOf } from '../../platform/errors';
import { isDiskFull, unlessDiskFull, type Reserve } from '../../platform/reserve';
import type { Answer } from '../../protocol/guard-api';
import type { RunGuard } from '../../runguard/runguard';
import type { BlobStore } from '../../runguard/store';
import { admittedBy, sightFor } from '../assess/approved-writes';
import { isPureRead, type Judge } from '../assess/assessor';
import type { Assessment, EditPlan, Executor, Measured } from '../contracts';
import type { Receipts } from '../receipts/receipts';
import type { People } from '../state/editor-sessions';
import type { OpenActions } from '../state/open-actions';
import { extendEditWindow, openEditWindow } from '../verify/edit-checkpoint';
import type { Settler } from '../verify/verifier';
import { Landing } from './apply-trial';
import { writeSteps } from './writer';

const EDIT_WINDOW_MS = 60_000;
const COMMAND_WINDOW_MS = 10 * 60_000;

/** An action under way has no outcome yet. */
export interface Admission {
  running: boolean;
  landed?: Answer['landed'];
  receipt: Receipt;
}

export interface DispatcherParts {
  judge: Judge;
  runGuard: RunGuard;
  store: BlobStore;
  people: People;
  actions: OpenActions;
  receipts: Receipts;
  settler: Settler;
  reserve: Reserve;
}

/** The way from an ALLOW or an approval to a running action: capability, checkpoint, dispatch. */
export class Dispatcher {
  private readonly authority = new CapabilityAuthority();

  constructor(private readonly parts: DispatcherParts) {}

  async admit(assessment: Assessment, draft: Receipt, executor: Executor): Promise<Admission> {
    const { runGuard, actions, receipts, settler } = this.parts;
    if (isPureRead(assessment)) return this.admitRead(assessment, draft);
    const continues = actions.get(draft.id) !== undefined;
    let plan: EditPlan | undefined;
    try {
      // The first checkpoint of a large workspace can outlast a capability, so a command's comes first.
      if (!assessment.plan)
        await runGuard.begin(
          draft.id,
          sightFor(assessment.learnt, { ...assessment, admitted: admittedBy(assessment) }),
        );
      plan = this.open(assessment, draft, executor);
    } catch (error) {
      if (continues) await settler.finish(draft.id, {});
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
      return { running: false, receipt: await settler.finish(draft.id, { sinkFailure: messageOf(error) }) };
    }
    return { running: false, receipt: await settler.finish(draft.id, {}) };
  }

  /** Applies what a command did in the fork, in place of running it again. */
  async land(assessment: Assessment, measured: Measured, draft: Receipt): Promise<Admission> {
    const { judge, receipts, settler } = this.parts;
    const landing = new Landing(measured, judge.classifier(assessment.terms.policy));
    try {
      const conflicts = await landing.conflicts();
      if (conflicts.length > 0)
        throw new Error(
          `there is a conflict, because ${receipts.name(conflicts)} changed while it was being measured`,
        );
      this.open(assessment, draft, 'sink', landing.plan);
    } catch (error) {
      return { running: false, receipt: receipts.file(didNotRun(draft, error)) };
    }
    const { exitCode = 1, output } = measured.trial.observation;
    try {
      landing.write();
    } catch (error) {
      return { running: false, receipt: await settler.finish(draft.id, { sinkFailure: messageOf(error) }) };
    }
    const receipt = await settler.finish(draft.id, { exitCode });
    return { running: false, receipt, landed: receipt.outcome === 'kept' ? { exitCode, output } : undefined };
  }

  /** A read has nothing to check afterwards, so it opens no window and its receipt is complete at once. */
  private admitRead(assessment: Assessment, draft: Receipt): Admission {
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
    const { judge } = this.parts;
    const { proposal } = assessment;
    const capability = this.authority.issue(bindingOf(proposal, assessment));
    const terms = judge.terms(proposal);
    const present = judge.locate(proposal, terms, Object.keys(assessment.trust?.scripts ?? {}));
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
    landing?: EditPlan,
  ): EditPlan | undefined {
    const { store, people, actions, settler, reserve } = this.parts;
    reserve.ensure();
    const { terms, plan = landing, capability } = this.authorize(assessment);
    const now = Date.now();
    // After a hook, the agent's own permission prompt may keep an edit waiting.
    const expiresAt = now + (plan && !assessment.proposal.call ? EDIT_WINDOW_MS : COMMAND_WINDOW_MS);
    const streaming = actions.get(draft.id);
    if (streaming?.edit && plan) {
      extendEditWindow(streaming.edit, plan);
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
        admitted: admittedBy(assessment),
        call: assessment.proposal.call,
        edit: plan && openEditWindow(plan, store, people.isUnsaved),
      });
    }
    if (plan) settler.expect(draft.id, plan);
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
