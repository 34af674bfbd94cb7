import type { CheckpointStatus } from '../core/checkpoint-status';
import type { Decision, Effect, Operation, PathClass, Verdict } from '../core/effects';
import type { FileDiff } from '../core/file-diff';
import type { HookEvent, HookVerdict } from '../core/hook';
import type { ConfinementStatus, Measurement, SandboxStatus } from '../core/measurement';
import type { PolicyProblem } from '../core/policy/file';
import type { Policy } from '../core/policy/policy';
import type { Proposal } from '../core/proposal';
import type { Outcome, Receipt } from '../core/receipt';
import type { ReceiptApi } from './timeline-api';
import type { UndoPreview, UndoRequest } from './undo';

/** The guard's reply to a proposal. */
export interface ProposeResult extends Decision {
  id: string;
  /** True when the caller may carry the action out now; it must then send `finish`. */
  admitted: boolean;
  /** Absent while an admitted action is still under way. */
  outcome?: Outcome;
  /** What to tell the agent. */
  message: string;
  /** For a command that must run in the sandbox: the folder whose `run` script starts it. */
  ticket?: string;
}

/** A verdict with nothing done about it. */
export interface CheckResult extends Omit<Decision, 'verdict'> {
  /** MEASURE: reading found nothing to stop, but could not find everything. */
  verdict: Verdict | 'MEASURE';
  effects: Effect[];
  learnt: Receipt['learnt'];
  measurement?: Measurement;
  diffs?: FileDiff[];
}

export interface FinishResult {
  outcome: Outcome;
  /** What to tell the agent, when the outcome is not `kept`. */
  message?: string;
  /** The verdict on what a staged command did, which takes the place of the one on its line. */
  decision?: Decision;
}

export interface PendingItem extends Decision {
  id: string;
  /** Names exactly what is shown. An approval that quotes an older revision is refused. */
  revision: string;
  at: string;
  agent: string;
  kind: Receipt['kind'];
  summary: string;
  command?: string;
  cwd?: string;
  effects: Effect[];
  diffs: FileDiff[];
  measurement?: Measurement;
  /** Whether an approval can be remembered. */
  rememberable: boolean;
  /** What remembering would allow, where that is not just this one action. */
  remembers?: string;
  /** The line that "Always allow" would add to the user's policy. */
  alwaysLine?: string;
  /** Whether some of its files can be approved without the rest. */
  splittable: boolean;
  /** Whether Firebreak can write it after the agent has moved on. Otherwise an approval admits one retry. */
  appliesLate: boolean;
  /** The command has run in the sandbox, and an approval applies its changes. */
  staged?: boolean;
  /** What a confined command asked for as it ran. An approval grants that. */
  requests?: Effect[];
  /** What a staged command tried, and its sandbox stopped. */
  refused?: Effect[];
  /** When the agent stops waiting; absent once it has moved on. */
  waitingUntil?: string;
}

export interface Hold {
  /** `*` holds every agent. */
  agent: string;
  at: string;
  reason: string;
  receipt: string;
  /** It also refuses `exec`, MCP and the language-model tools. A hold stored without this keeps its narrower meaning. */
  coversNameless?: boolean;
}

export interface PolicyStatus {
  name: string;
  digest: string;
  /** The policy in force, with every layer applied. */
  effective: Policy;
  userFile: string;
  /** Any problem closes the firewall for writes. */
  problems: PolicyProblem[];
  /** Workspace policies whose loosening parts wait for the user to accept that exact content. */
  unaccepted: { file: string; digest: string; loosens: string[] }[];
}

export interface RunStatus {
  id: string;
  startedAt: string;
  /** `user` for "Start guarded run"; `agent` when it opened by itself around an intercepted extension. */
  startedBy: 'user' | 'agent';
  scope: string[];
}

export interface TrustedCommand {
  key: string;
  summary: string;
  at: string;
}

export interface GuardStatus {
  pid: number;
  roots: string[];
  policy: PolicyStatus;
  pending: PendingItem[];
  holds: Hold[];
  run?: RunStatus;
  fork: SandboxStatus;
  /** Absent until it has been tried. */
  confinement?: ConfinementStatus;
  checkpoints: CheckpointStatus;
  /** Measurements that are taking a while. `timeout` is in seconds. */
  measuring: { id: string; agent: string; summary: string; startedAt: string; timeout: number }[];
  remembered: TrustedCommand[];
  /** Admitted actions that have not finished. */
  running: { id: string; agent: string; summary: string }[];
}

export interface PathExplanation {
  /** With links resolved. */
  path: string;
  label: string;
  class: PathClass;
  decisions: (Decision & { operation: Operation })[];
}

/** The settings of the user's policy that a person can change with a click. */
export type PolicyChoice =
  | { key: 'extends'; value: Policy['name'] }
  | { key: 'mode'; value: Policy['mode'] }
  | { key: 'fork.backend'; value: Policy['fork']['backend'] };

export interface ReviewResult {
  result: 'approved' | 'rejected' | 'stale';
  message: string;
}

/** Something the person does in the editor, reported before it starts and after it ends. */
export type Activity =
  /** A save or an Explorer action. `agent` is set for the save of text that only that agent changed. */
  { kind: 'files'; paths: string[]; agent?: string } | { kind: 'terminal'; command: string };

type Nothing = Record<string, never>;

/** What clients ask of the guard. */
export interface GuardApi extends ReceiptApi {
  /**
   * Decides an action that the caller will carry out. `wait` caps the seconds spent waiting for review.
   * A `tied` action is finished when this connection closes. With `hasInput`, the guard asks for a
   * command's standard input if it needs a trial.
   */
  propose(params: { proposal: Proposal; wait?: number; tied?: boolean; hasInput?: boolean }): ProposeResult;
  /**
   * Closes an admitted action, or a stream. `failed` says that the caller could not carry it out, and
   * `withholds` that it shows the agent the output only if the changes are kept.
   */
  finish(params: {
    id: string;
    exitCode?: number;
    failed?: boolean;
    withholds?: boolean;
    cancelled?: boolean;
  }): FinishResult;
  /** Decides an edit and has the Effect Sink write it. */
  perform(params: { proposal: Proposal; wait?: number }): ProposeResult;

  /** One event of an agent's hooks. `deadline` is when the hook must answer, in epoch milliseconds. */
  hook(params: {
    event: HookEvent;
    env?: Record<string, string>;
    deadline: number;
    canWithhold: boolean;
    /** The call's command will go through the wrapper, if the verdict has a ticket. */
    wraps?: boolean;
  }): HookVerdict;
  /** Reads a proposal and gives the verdict. It changes nothing and leaves no receipt. */
  check(params: { proposal: Proposal }): CheckResult;

  /** The same, but an opaque command is tried in a fork. */
  measure(params: { proposal: Proposal }): CheckResult;
  cancelMeasurement(params: { id: string }): null;
  probeFork(params: Nothing): SandboxStatus;

  /** It does not count as use, so it keeps no upkeep waiting. */
  ping(params: Nothing): null;
  status(params: Nothing): GuardStatus;
  /** Drops the stored contents that are past the time limit or the quota. It also happens by itself. */
  collectGarbage(params: Nothing): { freed: number };

  /**
   * `remember` also lets this exact command run from now on, with the network and credentials. `always` also adds the
   * item's `alwaysLine` to the user's policy. With `paths`, only those of its diffs are applied, and the rest rejected.
   */
  approve(params: {
    id: string;
    revision?: string;
    remember?: boolean;
    always?: boolean;
    paths?: string[];
  }): ReviewResult;
  setPolicy(params: PolicyChoice): PolicyStatus;
  explainPath(params: { path: string }): PathExplanation;
  /** Remembers the command of a receipt that has `trust`. */
  trust(params: { id: string }): null;
  forget(params: { key: string }): null;
  reject(params: { id: string; note?: string }): ReviewResult;
  release(params: { agent?: string }): { released: number };
  previewUndo(params: UndoRequest): UndoPreview;
  /** Takes back kept changes, or reinstates restored ones. A conflict refuses it all, unless it is skipped. */
  undo(params: UndoRequest & { revision?: string; skipConflicts?: boolean }): Receipt;
  acceptPolicy(params: { file: string; digest: string }): PolicyStatus;
  startRun(params: { scope: string[] }): RunStatus;
  endRun(params: Nothing): FinishResult;
  /** Refuses unless a person is asking, as `approve` does. */
  confirmPerson(params: { question: string }): null;
  stop(params: Nothing): null;

  /** Makes this connection an editor window: it gets `EditorApi` calls, and its requests count as a person's. */
  attach(params: { roots: string[] }): GuardStatus;
  /** The files for which this window holds a person's unsaved typing. */
  unsaved(params: { paths: string[] }): null;
  beginActivity(params: { id: string; activity: Activity }): null;
  endActivity(params: { id: string }): null;
}

/** What the guard asks of a client that proposed with `hasInput`. */
export interface InputApi {
  /** All of the command's standard input, in base64. */
  input(params: Nothing): string | null;
}

/** What the guard asks of an attached window. */
export interface EditorApi {
  /** The status or the receipts have changed. */
  changed(params: Nothing): null;
  /** Resolves once every activity so far has been reported, so that none is mistaken for drift. */
  flush(params: Nothing): null;
  /** Asks the person, in the panel, to confirm something requested from a terminal. */
  confirm(params: { question: string }): boolean;
  /** From the editor's SecretStorage. */
  daytonaKey(params: Nothing): string | null;
  /** The document's text as the editor has it now, or null if it cannot be opened as text. */
  readBuffer(params: { path: string }): string | null;
  /**
   * Applies an edit approved after its agent moved on, all or nothing; false if any `base` no longer matches.
   * Documents with no unsaved typing of the person's are saved.
   */
  writeBuffers(params: { agent: string; buffers: { path: string; base: string; text: string }[] }): boolean;
}
