import type { Operation } from './effects';
import type { Level } from './sandbox/profile';

/** A command's blast radius, as seen in a fork. Lists stop at RECEIPT_LIST_LIMIT, with scratch last. */
export interface Measurement {
  /** Absent if the command was ended. */
  exitCode?: number;
  durationMs: number;
  created: string[];
  modified: string[];
  deleted: string[];
  /** The full numbers. `scratch` is how many of them all are scratch. */
  counts: { created: number; modified: number; deleted: number; scratch: number };
  /** What it tried where the fork lets nothing be written, or in Firebreak's own state. */
  attempts: { operation: Operation; path: string }[];
  /** Nothing of this left the fork. `sent` is the start of what was sent. */
  network: { host: string; port?: number; protocol: string; sent?: string }[];
  secretsRead: string[];
  /** The files, or the `$VARIABLES`, whose honeytokens were in a request. */
  secretsSent: string[];
  /** Why it was measured only in part. */
  gaps: string[];
  /** The store's hash of the diffs. */
  diffs?: string;
}

/** `remote` says that measuring uploads the workspace. */
export type SandboxStatus = { remote?: boolean } & (
  { state: 'working' | 'off' | 'untried' } | { state: 'unavailable'; cause: string; remedy: string }
);

/** Names a command exactly, with the scripts that it ran, so that a person can trust just that. */
export interface TrustOffer {
  key: string;
  scripts: Record<string, string>;
  /** What it covers, where that is not just the one command. */
  summary?: string;
}

/** The strongest level at which commands can run on this machine. */
export interface ConfinementStatus {
  level: Level | 'none';
  /** Why that is not the staged level. */
  cause?: string;
}
