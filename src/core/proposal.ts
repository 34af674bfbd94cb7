/** Paths are absolute. The changes of one edit apply in order, all or nothing. */
export type Change =
  | { op: 'write'; path: string; base64: string }
  /** A text edit of an editor's document: `base` is its text now, unsaved typing included. */
  | { op: 'buffer'; path: string; base: string; text: string }
  /** A write whose result cannot be told beforehand. `fragment` is what the agent asked for. */
  | { op: 'unknown'; path: string; fragment: string }
  | { op: 'delete'; path: string }
  | { op: 'rename'; from: string; to: string }
  | { op: 'copy'; from: string; to: string }
  | { op: 'mkdir'; path: string };

export const SHELLS = ['posix', 'powershell', 'cmd', 'other'] as const;
export type Shell = (typeof SHELLS)[number];

export interface EditAction {
  kind: 'edit';
  changes: Change[];
}

export interface CommandAction {
  kind: 'command';
  command: string;
  shell: Shell;
  /** Absent when the terminal's folder is not known. */
  cwd?: string;
  /** All of its standard input, in base64. */
  stdin?: string;
}

export type Action =
  | EditAction
  | CommandAction
  | { kind: 'read'; paths: string[] }
  | { kind: 'fetch'; urls: string[] }
  /** A tool that is known only by name. `input` is its arguments as JSON. */
  | { kind: 'tool'; name: string; input: string };

/** Ties an action to the hook call that proposed it, so that the after-event can find it. */
export interface CallTag {
  conversation: string;
  name: string;
  key: string;
  lane?: string;
}

export interface Proposal {
  agent: string;
  action: Action;
  /** Proposals with the same stream key replace one another, and share one review and one receipt. */
  stream?: string;
  /** Globs that narrow what this one action may write. */
  scope?: string[];
  /** Further scopes, to which the agent has narrowed itself. */
  within?: string[][];
  call?: CallTag;
  /** Its caller will run the command through the sandbox's wrapper, if it is given a ticket. */
  wraps?: boolean;
  /** The agent goes on with other calls while the command runs. */
  background?: boolean;
  /** Its caller shows the command's output only if the changes are kept. */
  withholds?: boolean;
  /** The caller's environment, for commands. It is never stored. */
  env?: Record<string, string>;
}

export const pathsOf = (change: Change): string[] =>
  'path' in change ? [change.path] : [change.from, change.to];

/** The exit status of a command that was refused, or whose changes do not stand. */
export const REFUSED = 126;
