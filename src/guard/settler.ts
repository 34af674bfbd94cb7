import type { PathChange, Receipt } from '../core/receipt';
import { messageOf } from '../platform/errors';
import type { RunGuard } from '../runguard/runguard';
import type { BlobStore } from '../runguard/store';
import type { Heads } from '../runguard/windows';
import { admits } from './admitted';
import { changesInEditWindow, rollBack, takeBackTampering, type EditWindow } from './edit-window';
import type { Holds } from './holds';
import type { Judge } from './judge';
import type { OpenAction, OpenActions } from './open-actions';
import type { People } from './people';
import { withReckoning } from './receipts/reckoning';
import type { Receipts } from './receipts/receipts';
import type { Authorship } from './survey/authorship';
import { findDrift, type DriftFindings } from './survey/drift';
import type { EditPlan } from './survey/edit-plan';

export interface Ending {
  exitCode?: number;
  /** The agent reports that it did not carry the action out. */
  failed?: boolean;
  withholds?: boolean;
  /** Why the sink could not complete its write. */
  sinkFailure?: string;
  /** No word came from the agent in time. */
  expired?: boolean;
}

export interface SettlerParts {
  judge: Judge;
  runGuard: RunGuard;
  store: BlobStore;
  people: People;
  actions: OpenActions;
  receipts: Receipts;
  holds: Holds;
  authorship: Authorship;
}

/** Closes an admitted action's window and files its receipt. */
export class Settler {
  private readonly settling = new Map<string, Promise<Receipt>>();
  private readonly plans = new Map<string, EditPlan>();

  constructor(private readonly parts: SettlerParts) {}

  expect(id: string, plan: EditPlan): void {
    this.plans.set(id, plan);
  }

  /** Safe to call again: a finished action gives its receipt. */
  async finish(id: string, ending: Ending): Promise<Receipt> {
    const action = this.parts.actions.get(id);
    if (!action) return this.parts.receipts.get(id);
    const settling =
      this.settling.get(id) ?? this.settle(action, ending).finally(() => this.settling.delete(id));
    this.settling.set(id, settling);
    return settling;
  }

  async expireOverdue(): Promise<void> {
    for (const { receipt, expiresAt } of this.parts.actions.all) {
      if (expiresAt <= Date.now()) await this.finish(receipt.id, { expired: true });
    }
  }

  private async settle(action: OpenAction, ending: Ending): Promise<Receipt> {
    const { actions, runGuard } = this.parts;
    const { id, dispatch } = action.receipt;
    const draft = { ...action.receipt, dispatch: dispatch && { ...dispatch, exitCode: ending.exitCode } };
    let receipt: Receipt;
    try {
      receipt = await (action.edit
        ? this.settleEdit(draft, action.edit, ending)
        : this.settleCommand(draft, action, ending));
    } catch (error) {
      console.error(error);
      const detail = `RunGuard could not check what this did (${messageOf(error)}), so the agent is held until the user releases it.`;
      receipt = this.file({ ...draft, outcome: 'held', detail });
    }
    this.plans.delete(id);
    actions.remove(id);
    if (!action.edit) await runGuard.end(id);
    return receipt;
  }

  private async settleEdit(
    draft: Receipt,
    window: EditWindow,
    { failed, sinkFailure }: Ending,
  ): Promise<Receipt> {
    const { judge, store, receipts, runGuard, authorship } = this.parts;
    if (sinkFailure) {
      const { changes, failures } = rollBack(window, store);
      await runGuard.accept(window.paths);
      const outcome = failures.length > 0 ? 'held' : changes.length > 0 ? 'restored' : 'prevented';
      const ending = failures[0]
        ? `${receipts.name([failures[0].path])} could not be put back: ${failures[0].cause}.`
        : 'Nothing of it stands.';
      return this.file(
        receipts.withChanges(
          { ...draft, outcome, detail: `The edit failed (${sinkFailure}). ${ending}` },
          { kept: [], restored: changes },
        ),
      );
    }
    const { changes: restored, failures } = takeBackTampering(window, store, judge.survey(judge.terms()));
    const kept = changesInEditWindow(window, store, failed ? undefined : this.plans.get(draft.id)).filter(
      ({ path }) => !restored.some((change) => change.path === path),
    );
    await runGuard.accept(window.paths);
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
    return this.file(receipts.withChanges({ ...draft, outcome: 'kept' }, { kept, restored: [] }));
  }

  private async settleCommand(draft: Receipt, action: OpenAction, ending: Ending): Promise<Receipt> {
    const { people, runGuard, receipts, authorship } = this.parts;
    let doubt: string | undefined;
    const inspect = async (changes: PathChange[], heads: Heads) => {
      const answered = changes.length === 0 || (await people.flush());
      doubt = this.doubtAbout(action, ending, answered);
      const findings = await this.inspect(action, changes, heads);
      return { ...findings, holdCause: findings.holdCause ?? doubt };
    };
    return runGuard.reckon(draft.id, inspect, (reckoning) => {
      const { authored, drift } = reckoning.findings;
      // What Git merges or pops into the tree is not the agent's own work.
      const { checkoutsIn, paths } = action.admitted;
      const isOwn = ({ path }: PathChange) =>
        !drift.has(path) && (checkoutsIn.length === 0 || paths.includes(path));
      if (!doubt) authorship.record(authored.filter(isOwn));
      if (ending.failed && reckoning.findings.own.length === 0) {
        return this.file({ ...draft, detail: 'It was admitted, but the agent did not carry it out.' });
      }
      const outputWithheld = (ending.withholds && reckoning.outcome !== 'kept') || undefined;
      return this.file({ ...withReckoning(draft, reckoning, receipts), outputWithheld });
    });
  }

  /** Why a change in this window may be somebody else's. */
  private doubtAbout(
    { openedAt, receipt }: OpenAction,
    { expired }: Ending,
    editorAnswered: boolean,
  ): string | undefined {
    if (expired)
      return 'the command never reported its end, so the change may be a later one of somebody else';
    if (!editorAnswered) return 'the editor did not say in time what the user had saved';
    // An agent that types into a terminal of its own shows up there too.
    const others = this.parts.people
      .commandsSince(openedAt)
      .filter((command) => !command.includes(receipt.summary));
    return others.length > 0 ? "the user's own terminal was running a command at the same time" : undefined;
  }

  private async inspect(action: OpenAction, changes: PathChange[], heads: Heads): Promise<DriftFindings> {
    const { judge, people, actions } = this.parts;
    const driftFor = ({ terms, admitted }: OpenAction, some: PathChange[]) => {
      const survey = judge.survey(terms);
      return findDrift(some, heads, {
        survey,
        judgement: judge.judgement(terms),
        isAdmitted: admits(admitted, survey.classifier),
      });
    };
    const [isBusy, edited] = [people.busyPaths(), actions.editedPaths];
    let own = changes.filter(({ path }) => !isBusy(path) && !edited.has(path));
    let findings = await driftFor(action, own);
    for (const other of actions.commands.filter((each) => each !== action)) {
      if (findings.drift.size === 0) break;
      // What another running command was entitled to do is left for that one's check.
      const { drift } = findings;
      const theirs = await driftFor(other, own);
      own = own.filter(({ path }) => !drift.has(path) || theirs.drift.has(path));
      findings = await driftFor(action, own);
    }
    return findings;
  }

  private file(receipt: Receipt): Receipt {
    if (receipt.outcome === 'held')
      this.parts.holds.place(receipt.agent, receipt.detail ?? receipt.reason, receipt.id);
    return this.parts.receipts.file(receipt);
  }
}
