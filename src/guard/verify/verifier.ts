import { newId } from '../../core/digest';
import type { PathChange } from '../../core/entries';
import type { Receipt } from '../../core/receipt';
import { messageOf } from '../../platform/errors';
import { isDiskFull, throwIfDiskFull, unlessDiskFull } from '../../platform/reserve';
import type { Heads } from '../../runguard/checkpoints';
import type { RunGuard, VerifyResult } from '../../runguard/runguard';
import type { ScanMode } from '../../runguard/snapshot';
import type { BlobStore } from '../../runguard/store';
import { removeDrafts } from '../../runguard/write-entries';
import { scanModeFor } from '../assess/approved-writes';
import type { Assessor } from '../assess/assessor';
import type { DriftFindings } from '../assess/drift';
import type { EditCheckpoint, EditPlan } from '../contracts';
import type { Receipts } from '../receipts/receipts';
import type { Authorship } from '../state/authorship';
import type { EditorSessions } from '../state/editor-sessions';
import type { Holds } from '../state/holds';
import type { OpenAction, OpenActions } from '../state/open-actions';
import { changesInEditCheckpoint, isWhollyWritten, rollBack, takeBackTampering } from './edit-checkpoint';
import { finishJournaled } from './journal';
import { answerableChanges, type Witness } from './ownership';
import { withVerifyResult } from './verify-result';

const RETRY_MS = 2000;
const UNCONFINED =
  'It ran outside the sandbox, because Firebreak\'s wrapper was dropped on the way. Tell the user to run "firebreak doctor".';
const NOT_LANDED =
  'It ran in the sandbox, and none of its changes were applied, because the guard was interrupted.';
const CHECKED_LATE = 'The guard was interrupted, and finished checking this afterwards.';

export interface Ending {
  exitCode?: number;
  /** The agent reports that it did not carry the action out. */
  failed?: boolean;
  withholds?: boolean;
  /** Why the sink could not complete its write. */
  writeFailure?: string;
  /** No word came from the agent in time. */
  expired?: boolean;
  /** The guard died, or the disk was full, before the action could be checked. */
  interrupted?: boolean;
  /** The agent has moved on without saying what became of it. */
  abandoned?: boolean;
  /** It had a ticket, and ran without redeeming it. */
  unconfined?: boolean;
}

export interface VerifierParts {
  assessor: Assessor;
  runGuard: RunGuard;
  store: BlobStore;
  editors: EditorSessions;
  actions: OpenActions;
  receipts: Receipts;
  holds: Holds;
  authorship: Authorship;
}

/** Closes an admitted action's checkpoint and files its receipt. */
export class Verifier {
  private readonly settling = new Map<string, Promise<Receipt>>();
  private readonly postponed = new Set<string>();
  private readonly witnesses = new Map<string, Witness>();
  private readonly plans = new Map<string, EditPlan>();

  constructor(private readonly parts: VerifierParts) {}

  expect(id: string, plan: EditPlan): void {
    this.plans.set(id, plan);
  }

  /** A fenced command answers only for what its sandbox saw it write. */
  witness(id: string, witness: Witness): void {
    this.witnesses.set(id, witness);
  }

  /** Closes a command that never started. */
  async cancel(id: string, detail: string): Promise<void> {
    const { actions, runGuard, receipts } = this.parts;
    const action = actions.get(id);
    if (!action) return;
    receipts.file({ ...action.receipt, dispatch: null, detail });
    actions.remove(id);
    await runGuard.end(id);
  }

  /** Safe to call again: a finished action gives its receipt. */
  async finish(id: string, ending: Ending): Promise<Receipt> {
    const action = this.parts.actions.get(id);
    if (this.postponed.has(id)) ending = { ...ending, expired: false, interrupted: true };
    if (!action) return this.parts.receipts.get(id);
    const settling =
      this.settling.get(id) ?? this.settle(action, ending).finally(() => this.settling.delete(id));
    this.settling.set(id, settling);
    return settling;
  }

  /** Checks a command that is still running. Drift gets a receipt of its own, and the checkpoint stays open. */
  async checkMeanwhile(action: OpenAction): Promise<Receipt | undefined> {
    if (action.edit || this.settling.has(action.receipt.id)) return undefined;
    const verifyHooks = this.verifyHooksFor({ ...action.receipt, id: newId() }, action, {});
    const scanMode = this.scanModeOf(action);
    return this.parts.runGuard.verify(action.receipt.id, scanMode, {
      journal: verifyHooks.journal,
      inspect: async (changes, heads) => {
        const findings = await verifyHooks.inspect(changes, heads);
        return findings.drift.size > 0 ? findings : { ...findings, own: [] };
      },
      record: (verifyResult) =>
        verifyResult.outcome === 'kept' ? undefined : verifyHooks.record(verifyResult),
    });
  }

  private scanModeOf(action: OpenAction): ScanMode {
    const witness = this.witnesses.get(action.receipt.id);
    return witness ? { also: witness.paths() } : scanModeFor(action.receipt.learnt, action);
  }

  private async settle(action: OpenAction, ending: Ending): Promise<Receipt> {
    const { actions, runGuard, receipts } = this.parts;
    const { id, dispatch } = action.receipt;
    const draft: Receipt = {
      ...action.receipt,
      ...(ending.unconfined && { confinement: 'unconfined', detail: UNCONFINED }),
      dispatch: dispatch && { ...dispatch, exitCode: ending.exitCode ?? dispatch.exitCode },
    };
    const journaled = receipts.journaled.find((each) => each.id === id);
    let receipt: Receipt;
    try {
      actions.noteEnded(id);
      if (journaled) receipt = await finishJournaled(journaled, this.parts);
      else if (action.edit) receipt = await this.settleEdit(draft, action.edit, ending);
      else if (draft.confinement === 'staged') receipt = this.file({ ...draft, detail: NOT_LANDED });
      else
        receipt = await runGuard.verify(
          id,
          this.scanModeOf(action),
          this.verifyHooksFor(draft, action, ending),
        );
    } catch (error) {
      if (isDiskFull(error)) return this.postpone(draft, action);
      console.error(error);
      const detail = `RunGuard could not check what this did (${messageOf(error)}), so the agent is held until the user releases it.`;
      receipt = this.file({ ...draft, outcome: 'held', detail });
    }
    this.postponed.delete(id);
    this.plans.delete(id);
    this.witnesses.delete(id);
    actions.remove(id);
    if (!action.edit) await runGuard.end(id);
    return receipt;
  }

  /** The checkpoint is all that can bring the old files back, so it stays open until there is room to compare. */
  private async postpone(draft: Receipt, action: OpenAction): Promise<Receipt> {
    action.expiresAt = Date.now() + RETRY_MS;
    const detail =
      'The disk is full, so RunGuard could not finish checking what this did. Its checkpoint is kept, and the agent is held. Free some space, then release it.';
    const receipt: Receipt = { ...draft, outcome: 'held', detail, unchecked: true };
    const isFirst = !this.postponed.has(draft.id);
    this.postponed.add(draft.id);
    // Even with no room to record it, the hold stands in memory, and the open action outlasts a restart.
    if (isFirst) await unlessDiskFull(() => this.file(receipt));
    return receipt;
  }

  private async settleEdit(
    draft: Receipt,
    checkpoint: EditCheckpoint,
    { failed, writeFailure, interrupted }: Ending,
  ): Promise<Receipt> {
    const { assessor, store, receipts, runGuard, authorship } = this.parts;
    const journal = (restored: PathChange[], kept: PathChange[]) =>
      receipts.journal(receipts.withChanges({ ...draft, outcome: 'restored' }, { kept, restored }));
    if (writeFailure ?? interrupted) removeDrafts(checkpoint.paths);
    const isCutShort =
      interrupted &&
      (draft.dispatch?.by === 'sink' || draft.confinement === 'staged') &&
      !isWhollyWritten(checkpoint);
    if (writeFailure ?? isCutShort) {
      const { changes, standing, failures } = rollBack(checkpoint, store, {
        plannedOnly: writeFailure === undefined,
        journal,
      });
      await runGuard.accept(checkpoint.paths);
      const outcome = standing.length > 0 ? 'held' : changes.length > 0 ? 'restored' : 'prevented';
      const ending = failures[0]
        ? `${receipts.name([failures[0].path])} could not be put back: ${failures[0].cause}.`
        : standing.length > 0
          ? `${receipts.name(standing.map(({ path }) => path))} may hold somebody's later work and was left as it is, so the agent is held.`
          : 'Nothing of it stands.';
      return this.file(
        receipts.withChanges(
          {
            ...draft,
            outcome,
            detail: `The edit failed (${writeFailure ?? 'the guard was interrupted'}). ${ending}`,
          },
          { kept: standing, restored: changes },
        ),
      );
    }
    const { changes: restored, failures } = takeBackTampering(
      checkpoint,
      store,
      assessor.resolver(assessor.policyContext()),
      journal,
    );
    const kept = changesInEditCheckpoint(
      checkpoint,
      store,
      failed ? undefined : this.plans.get(draft.id),
    ).filter(({ path }) => !restored.some((change) => change.path === path));
    await runGuard.accept(checkpoint.paths);
    if (restored.length > 0) {
      const names = receipts.name(restored.map(({ path }) => path));
      const ending = failures[0]
        ? `It could not be put back: ${failures[0].cause}.`
        : 'RunGuard restored it.';
      const detail = `The edit of ${names} tampered with Firebreak's hooks, which only the user can change. ${ending}`;
      const outcome = failures[0] ? 'held' : 'restored';
      return this.file(receipts.withChanges({ ...draft, outcome, detail }, { kept, restored }));
    }
    if (failed && kept.length === 0)
      return this.file({ ...draft, detail: 'It was admitted, but the agent did not carry it out.' });
    const unauthored = new Set(this.plans.get(draft.id)?.unauthored);
    authorship.record(kept.filter(({ path }) => !unauthored.has(path)));
    return this.file(
      receipts.withChanges(
        { ...draft, outcome: 'kept', detail: interrupted ? CHECKED_LATE : draft.detail },
        { kept, restored: [] },
      ),
    );
  }

  private verifyHooksFor(draft: Receipt, action: OpenAction, ending: Ending) {
    const { editors, receipts, authorship } = this.parts;
    const witness = this.witnesses.get(action.receipt.id);
    let doubt: string | undefined;
    const inspect = async (changes: PathChange[], heads: Heads) => {
      const answered = changes.length === 0 || (await editors.flush());
      doubt = witness && answered ? undefined : this.doubtAbout(action, ending, answered);
      const findings = await answerableChanges(action, changes, heads, this.parts, witness);
      return { ...findings, holdCause: findings.holdCause ?? doubt };
    };
    const receiptFor = (verifyResult: VerifyResult<DriftFindings>): Receipt => {
      const receipt = withVerifyResult(draft, verifyResult, receipts);
      return {
        ...receipt,
        detail:
          [receipt.detail ?? (ending.interrupted && CHECKED_LATE), draft.confinement && draft.detail]
            .filter(Boolean)
            .join(' ') || undefined,
        refused: witness?.refused.length ? [...witness.refused] : undefined,
        outputWithheld: (ending.withholds && verifyResult.outcome !== 'kept') || undefined,
      };
    };
    const record = (verifyResult: VerifyResult<DriftFindings>) => {
      throwIfDiskFull(verifyResult.failures);
      const { authored, drift } = verifyResult.findings;
      // What Git merges or pops into the tree is not the agent's own work.
      const { checkoutsIn, paths } = action.admitted;
      const isOwn = ({ path }: PathChange) =>
        !drift.has(path) && (checkoutsIn.length === 0 || paths.includes(path));
      if (!doubt) authorship.record(authored.filter(isOwn));
      if (ending.failed && verifyResult.findings.own.length === 0) {
        return this.file({ ...draft, detail: 'It was admitted, but the agent did not carry it out.' });
      }
      if (action.isFollowUp && verifyResult.findings.own.length === 0) return receiptFor(verifyResult);
      return this.file(receiptFor(verifyResult));
    };
    const journal = (planned: VerifyResult<DriftFindings>) => receipts.journal(receiptFor(planned));
    return { inspect, journal, record };
  }

  /** Why a change in this checkpoint may be somebody else's. */
  private doubtAbout(
    { openedAt, receipt }: OpenAction,
    { expired, interrupted }: Ending,
    editorAnswered: boolean,
  ): string | undefined {
    if (expired)
      return 'the command never reported its end, so the change may be a later one of somebody else';
    if (interrupted)
      return "the guard was interrupted and could check only later, so the change may be somebody else's";
    if (!editorAnswered) return 'the editor did not say in time what the user had saved';
    // An agent that types into a terminal of its own shows up there too.
    const others = this.parts.editors
      .commandsSince(openedAt)
      .filter((command) => !command.includes(receipt.summary));
    return others.length > 0 ? "the user's own terminal was running a command at the same time" : undefined;
  }

  private file(receipt: Receipt): Receipt {
    if (receipt.outcome === 'held')
      this.parts.holds.place(receipt.agent, receipt.detail ?? receipt.reason, receipt.id);
    return this.parts.receipts.file(receipt);
  }
}
