import { join } from 'node:path';
import { newId } from '../../core/digest';
import { notablePaths, type PathChange } from '../../core/entries';
import { ALLOWED } from '../../core/policy/firewall';
import type { Outcome, Receipt } from '../../core/receipt';
import { UserError } from '../../platform/errors';
import { readRecord, writeRecord } from '../../platform/records';
import { Serial } from '../../platform/serial';
import type { FinishResult, RunStatus } from '../../protocol/guard-api';
import type { Heads } from '../../runguard/checkpoints';
import { WATCHED, type RunGuard, type VerifyResult } from '../../runguard/runguard';
import type { ScanMode } from '../../runguard/snapshot';
import { without } from '../../runguard/subtrees';
import { checkedScope, type Assessor } from '../assess/assessor';
import { findDrift, type DriftFindings } from '../assess/drift';
import type { PolicyContext } from '../contracts';
import type { Receipts } from '../receipts/receipts';
import { Authorship } from '../state/authorship';
import type { EditorSessions } from '../state/editor-sessions';
import { EVERY_AGENT, type Holds } from '../state/holds';
import type { OpenActions } from '../state/open-actions';
import { withVerifyResult } from './verify-result';

/** A run that opened by itself ends once its extensions have been quiet this long. */
const AT_WORK_MS = 2 * 60_000;
/** A terminal reports a command only once it has started, and so perhaps after its first write. */
const REPORT_DELAY_MS = 1000;
/** Looks in a row that may find fresh changes before they are judged all the same. */
const MAX_RESTLESS_LOOKS = 5;

interface GuardedRun extends RunStatus {
  /** The terms as of the last clean look, so that a changed policy file cannot excuse itself. */
  terms: PolicyContext;
  agents: string[];
  lastActive: number;
  restores: number;
}

export interface GuardedRunsParts {
  stateDir: string;
  assessor: Assessor;
  runGuard: RunGuard;
  editors: EditorSessions;
  actions: OpenActions;
  receipts: Receipts;
  holds: Holds;
  onChange: () => void;
}

/** A guarded run: one long checkpoint that catches direct writes, whoever makes them. */
export class GuardedRuns {
  private readonly file: string;
  private readonly serial = new Serial();
  private run?: GuardedRun;
  /** Files that appeared during the run. Their unknown author may delete them again. */
  private madeInRun = new Authorship();
  private restlessLooks = 0;

  constructor(private readonly parts: GuardedRunsParts) {
    this.file = join(parts.stateDir, 'run.json');
    this.run = readRecord<GuardedRun | null>(this.file) ?? undefined;
  }

  get status(): RunStatus | undefined {
    return (
      this.run && {
        id: this.run.id,
        startedAt: this.run.startedAt,
        startedBy: this.run.startedBy,
        scope: this.run.scope,
      }
    );
  }

  start(scope: readonly string[]): Promise<RunStatus> {
    return this.serial.run(async () => {
      const checked = checkedScope(scope);
      if (this.run?.startedBy === 'user')
        throw new UserError('A guarded run is already active. End it first.');
      if (this.run) await this.close(this.run);
      return this.open('user', checked, []);
    });
  }

  end(): Promise<FinishResult> {
    return this.serial.run(async () => {
      if (!this.run) throw new UserError('No guarded run is active.');
      return this.close(this.run);
    });
  }

  /** An intercepted extension is at work, and may also write where no interceptor sees. */
  noteActivity(agent: string): Promise<void> {
    return this.serial.run(async () => {
      if (!this.run) return void (await this.open('agent', [], [agent]));
      this.run.lastActive = Date.now();
      if (!this.run.agents.includes(agent)) this.store({ ...this.run, agents: [...this.run.agents, agent] });
    });
  }

  /** What a person's terminal command did is theirs. An agent's command that ran beside it still has its own check. */
  async acceptPersonsCommand(reportedAt: number): Promise<void> {
    if (!this.run) return;
    await this.parts.runGuard.acceptBetween(this.run.id, reportedAt - REPORT_DELAY_MS, Date.now());
  }

  /** One periodic look. Changes are judged once they have stopped coming, so that half-done work is not. */
  look(): Promise<void> {
    return this.serial.run(async () => {
      const { runGuard, actions, editors } = this.parts;
      const { run } = this;
      if (!run || actions.commands.length > 0 || editors.isMidCommand()) return;
      if (run.startedBy === 'agent' && Date.now() - run.lastActive > AT_WORK_MS)
        return void (await this.close(run));
      const { fresh, total } = await runGuard.glance(run.id);
      if (fresh > 0 && ++this.restlessLooks < MAX_RESTLESS_LOOKS) return;
      this.restlessLooks = 0;
      if (total > 0) await this.check(run, WATCHED);
      const terms = this.parts.assessor.policyContext();
      if (terms.policyDigest !== run.terms.policyDigest && total === 0) this.store({ ...run, terms });
    });
  }

  private async open(
    startedBy: GuardedRun['startedBy'],
    scope: string[],
    agents: string[],
  ): Promise<RunStatus> {
    const status = { id: newId(), startedAt: new Date().toISOString(), startedBy, scope };
    await this.parts.runGuard.begin(status.id, startedBy === 'user' ? 'scan' : WATCHED);
    const base = this.parts.assessor.policyContext({ scope });
    this.madeInRun = new Authorship();
    this.store({
      ...status,
      terms: { ...base, run: status.id },
      agents,
      lastActive: Date.now(),
      restores: 0,
    });
    return status;
  }

  private async close(run: GuardedRun): Promise<FinishResult> {
    const last = await this.check(run, 'scan');
    this.store(undefined);
    await this.parts.runGuard.end(run.id);
    if (last && last.outcome !== 'kept') return { outcome: last.outcome, message: last.detail };
    const outcome: Outcome = run.restores > 0 ? 'restored' : 'kept';
    return {
      outcome,
      message:
        run.restores > 0
          ? 'RunGuard restored drift during the run; the receipts have the details.'
          : undefined,
    };
  }

  private check(run: GuardedRun, scanMode: ScanMode): Promise<Receipt | undefined> {
    const { runGuard, receipts } = this.parts;
    const id = newId();
    return runGuard.verify(run.id, scanMode, {
      inspect: (changes, heads) => this.inspect(run, changes, heads, { isLast: scanMode === 'scan' }),
      journal: async (planned) => receipts.journal(await this.receiptFor(id, run, planned)),
      record: (verifyResult) => this.record(id, run, verifyResult),
    });
  }

  private async inspect(
    run: GuardedRun,
    changes: PathChange[],
    heads: Heads,
    { isLast }: { isLast: boolean },
  ): Promise<DriftFindings> {
    const { editors, actions, assessor, runGuard } = this.parts;
    const answered = await editors.flush();
    const [isBusy, edited] = [editors.busyPaths(), actions.editedPaths];
    const resolver = assessor.resolver(run.terms, this.madeInRun);
    // Agent extensions make a file empty first, and then propose its content.
    const isPlaceholder = ({ path, before, after }: PathChange) => {
      const { tampers, outOfScope } = resolver.effectOf({
        operation: 'create',
        path,
        directory: after?.type === 'dir',
      });
      return (
        !before &&
        (after?.type === 'dir' || (after?.type === 'file' && after.size === 0)) &&
        !tampers &&
        !outOfScope
      );
    };
    const canWait = !isLast && (actions.commands.length > 0 || editors.isMidCommand());
    const claimed = new Set(actions.commands.flatMap(({ receipt }) => [...runGuard.changedIn(receipt.id)]));
    const own = canWait
      ? []
      : without(changes, ({ path }) => isBusy(path) || edited.has(path) || claimed.has(path));
    const findings = await findDrift(own, heads, {
      resolver,
      decisionContext: assessor.decisionContext(run.terms),
      isAdmitted: isPlaceholder,
    });
    const doubts = [
      run.startedBy === 'agent' && 'nothing shows who made the change, and it was left as it is',
      !answered && 'the editor did not say in time what the user had saved',
      editors.commandsSince(Date.now()).length > 0 && "the user's own terminal is running a command",
    ];
    return { ...findings, holdCause: findings.holdCause ?? doubts.find((doubt) => doubt !== false) };
  }

  private async receiptFor(
    id: string,
    run: GuardedRun,
    verifyResult: VerifyResult<DriftFindings>,
  ): Promise<Receipt> {
    const { receipts } = this.parts;
    const { authored, drift, effects, decision } = verifyResult.findings;
    const draft = await receipts.draft({
      ...{ id, agent: 'unknown', kind: 'direct', learnt: 'observed', effects, terms: run.terms },
      summary: `Direct write to ${receipts.name(decision ? [...drift] : notablePaths(authored))}`,
      decision: decision ?? ALLOWED,
    });
    return withVerifyResult({ ...draft, checkpoint: { at: run.startedAt } }, verifyResult, receipts);
  }

  private async record(
    id: string,
    run: GuardedRun,
    verifyResult: VerifyResult<DriftFindings>,
  ): Promise<Receipt | undefined> {
    const { receipts, holds } = this.parts;
    const { authored, drift, decision } = verifyResult.findings;
    this.madeInRun.record(authored.filter((change) => !drift.has(change.path)));
    if (!decision && (authored.length === 0 || run.startedBy === 'agent')) return undefined;
    const receipt = await this.receiptFor(id, run, verifyResult);
    if (receipt.outcome === 'restored') run.restores++;
    for (const agent of receipt.outcome !== 'held'
      ? []
      : run.startedBy === 'user'
        ? [EVERY_AGENT]
        : run.agents) {
      holds.place(agent, receipt.detail ?? receipt.reason, receipt.id);
    }
    return receipts.file(receipt);
  }

  private store(run: GuardedRun | undefined): void {
    writeRecord(this.file, run ?? null);
    this.run = run;
    this.parts.onChange();
  }
}
