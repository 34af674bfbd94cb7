import type { Decision, Effect } from '../core/effects';
import type { Entry, PathChange } from '../core/entries';
import type { FileDiff } from '../core/file-diff';
import type { Measurement, TrustOffer } from '../core/measurement';
import type { Policy } from '../core/policy/policy';
import type { Change, Proposal } from '../core/proposal';
import type { Receipt } from '../core/receipt';
import type { Watch } from '../runguard/runguard';
import type { Trial, Written } from '../sandbox/backend';
import type { Reading } from '../shell/read';

/** The policy and scopes that an action answers to. A checkpoint keeps those it was opened under. */
export interface PolicyContext {
  policy: Policy;
  policyDigest: string;
  scopes: string[][];
  run?: string;
}

export interface Assessment {
  proposal: Proposal;
  terms: PolicyContext;
  effects: Effect[];
  learnt: Receipt['learnt'];
  decision: Decision;
  plan?: EditPlan;
  repositories?: CommandEffects['repositories'];
  trust?: TrustOffer;
  measured?: TrialResult;
  /** What an approval covers, where that was learnt earlier. */
  admitted?: ApprovedWrites;
  /** Digests of the paths judged and of what stood at them. */
  target: string;
  prior: string;
}

export interface CommandEffects extends Pick<Reading, 'repositories' | 'scripts'> {
  effects: Effect[];
}

export interface PlannedChange extends PathChange {
  /** Where the new content comes from, for a rename or a copy. */
  source?: string;
  /** The change is to an editor's document; `before` is that document's text. */
  buffer?: boolean;
  /** `after` is not the real result, which is not known. */
  unknown?: boolean;
  /** The file beneath that document. An editor can lag behind it, so an approval is bound to both. */
  onDisk?: Entry;
}

/** What an edit would leave behind, worked out without writing anything. */
export interface EditPlan {
  /** The edit's own steps, with their paths resolved. */
  steps: Change[];
  changes: PlannedChange[];
  /** The files that a copy reads. */
  reads: string[];
  /** The contents that the edit brings with it, by hash. */
  contents: Map<string, Buffer>;
  /** Paths whose new content is not the agent's own, such as those that Git checked out. */
  unauthored?: string[];
}

/** What the decision on a command covered, and so what RunGuard must not call drift. */
export interface ApprovedWrites {
  paths: string[];
  /** Repositories whose refs a wholly read Git command may move. */
  refsIn: string[];
  /** Repositories in which it may also move committed files. */
  checkoutsIn: string[];
  /** It may give a file a second name, and write through that. */
  mayLink?: boolean;
}

/** One file's change as text, for showing to a person. */
export interface Sides extends Pick<FileDiff, 'path' | 'operation' | 'renamedFrom' | 'omitted'> {
  before: string;
  after: string;
}

/** What a trial would change in the real tree. */
export interface TrialChanges {
  /** Of a deleted scratch folder, only the folder itself is listed. */
  changes: PathChange[];
  /** The written files, changed or not, whose modification time differs from the real one. */
  times: Written[];
  contents: Pick<ReadonlyMap<string, Buffer>, 'get'>;
}

export interface SecretLoads {
  paths: string[];
  /** The names of the programs that read them. */
  programs: string[];
}

export interface TrialAccount extends TrialChanges {
  effects: Effect[];
  measurement: Measurement;
  sides: Sides[];
  /** The paths that are neither scratch nor Git's own work. */
  authored: Set<string>;
  /** Its files or output hold a stand-in for a secret, so they are not what a real run would give. */
  holdsToken: boolean;
  /** The secrets that it read, if the fork saw them go nowhere. */
  loads?: SecretLoads;
}

/** A finished trial. It holds a fork open until it is released. */
export interface TrialResult extends TrialAccount {
  trial: Trial;
  startedAt: number;
  /** Present when the changes may be landed. */
  watch?: Watch;
  release(): void;
}

/** The checkpoint of one edit, which covers its own paths alone. */
export interface EditCheckpoint {
  paths: string[];
  before: [string, Entry][];
  /** What the edit should leave, by which a restarted guard tells its own writes from later ones. */
  planned: [string, Entry?][];
  /** Changes made to documents, which reach the disk only when they are saved. */
  buffers: (PathChange & { overUnsaved: boolean })[];
}

/** Who carries an admitted action out: its proposer, the sink, or an editor on the sink's behalf. */
export type Executor = 'agent' | 'sink' | ((plan: EditPlan) => Promise<void>);
