import type { Effect, Verdict } from './effects';
import type { Measurement, TrustOffer } from './measurement';

export type Outcome = 'kept' | 'prevented' | 'awaiting-review' | 'restored' | 'held';

export interface Review {
  result: 'approved' | 'rejected' | 'stale';
  at: string;
  note?: string;
  /** The files that were approved, where the rest were rejected. */
  only?: string[];
}

/** Lists in a receipt stop at this length; the matching count gives the full number. */
export const RECEIPT_LIST_LIMIT = 100;

export interface Receipt {
  id: string;
  at: string;
  agent: string;
  run?: string;
  /** The same for every receipt of one conversation of an agent that uses hooks. */
  conversation?: string;
  /** For an undo: the receipt, run or conversation that it undoes. */
  undoes?: string;
  /** For an undo: some file could not be written, as `detail` says. */
  incomplete?: boolean;
  /** `direct` is a write that nobody proposed; `undo` is a person's own request. */
  kind: 'edit' | 'command' | 'read' | 'fetch' | 'tool' | 'direct' | 'undo';
  /** The command line, or what an edit touches. */
  summary: string;
  cwd?: string;
  effects: Effect[];
  effectCount: number;
  /** How the effects were learnt. */
  learnt: 'stated' | 'read' | 'measured' | 'observed' | 'not-measured';
  /** How a command that needed the sandbox ran. `unconfined` means that its wrapper was dropped on the way. */
  confinement?: 'staged' | 'fenced' | 'unconfined';
  /** What a confined command tried, and its sandbox stopped. */
  refused?: Effect[];
  measurement?: Measurement;
  /** Present when trusting this exact command would let it run. */
  trust?: TrustOffer;
  verdict: Verdict;
  rule: string;
  reason: string;
  policyDigest: string;
  /** Taken in observe-only mode: the verdict was recorded and not enforced. */
  observeOnly?: boolean;
  review?: Review;
  /** Null when none was issued. */
  capability: { id: string; expiresAt: string } | null;
  /** Null when none was taken. */
  checkpoint: { at: string } | null;
  /** Null when nothing ran. */
  dispatch: { at: string; by: 'sink' | 'agent'; exitCode?: number } | null;
  outcome: Outcome;
  /** What happened after the decision, in a sentence or two. */
  detail?: string;
  /** Paths whose changes stand. */
  kept: string[];
  keptCount: number;
  /** Paths that RunGuard put back. */
  restored: string[];
  restoredCount: number;
  outputWithheld?: boolean;
  /** Files whose content the checkpoint did not hold, so that no change to them can be taken back. */
  notCheckpointed?: { paths: string[]; count: number };
  /** The disk was too full to check the action. A later entry will say what it did. */
  unchecked?: boolean;
  /** The store's hash of the full record of changes, which undo replays backwards. */
  changeSet?: string;
}
