import type { Parser } from 'web-tree-sitter';
import type { Operation, PathClass } from '../core/effects';
import type { Policy } from '../core/policy/policy';
import type { PathKind } from './call';

/** All that reading may ask about the machine. Paths are absolute and resolved; nothing here changes anything. */
export interface ShellHost {
  parser: Parser;
  policy: Policy;
  home: string;
  roots: readonly string[];
  guardPid: number;
  isAgentsPort?: (port: number) => boolean;
  classOf(path: string, operation: Operation): PathClass;
  kindAt(path: string): PathKind | undefined;
  linkTarget(path: string): string;
  namesIn(folder: string): string[];
  textAt(path: string): string | undefined;
  /** A path and all below it, less the insides of scratch folders. Undefined if that is too many. */
  expand(path: string): string[] | undefined;
  /** Undefined if the folder is too large to search. */
  secretsUnder(folder: string): string[] | undefined;
  git(folder: string, args: string[], input?: string): string | undefined;
  /** Whether an agent left exactly this text at this path, on top of nothing of a person's. */
  isAgentsWork(path: string, text: string): boolean;
  /** Whether an agent has changed the code in a script; of a package.json, the named entries or else any. */
  agentChanged(path: string, entries?: readonly string[]): boolean;
  /** For a simple command that the user has remembered in this folder: whether a script is still as approved. */
  remembered?(argv: readonly string[], cwd: string): ScriptTest | undefined;
}

export type ScriptTest = (path: string) => boolean;

/** What one step leaves at a path. `access` is a new mode or owner. */
export type Outcome =
  | { kind: 'write'; text?: string }
  | { kind: 'copy'; of: string }
  | { kind: 'link'; target: string }
  | { kind: 'access' };

/** One operation on one resolved path that a line would perform. */
export interface Intent {
  operation: Operation;
  path: string;
  directory?: boolean;
  renamed?: boolean;
  discards?: boolean;
  /** The file on disk whose content would take this one's place. */
  replacedBy?: string;
  /** One for each step, since any of them may be the last that runs. */
  outcomes?: Outcome[];
}
