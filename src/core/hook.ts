import type { Shell } from './proposal';

export const AGENT_IDS = ['copilot', 'claude-code', 'codex', 'gemini', 'cursor', 'windsurf'] as const;
export type AgentId = (typeof AGENT_IDS)[number];

export interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

/** One file's part of an agent's edit. Paths may be relative to the event's folder. */
export type FileEdit =
  | { op: 'write'; path: string; text: string }
  | { op: 'replace'; path: string; replacements: Replacement[] }
  /** `lines` are the change lines of an apply_patch update, with their prefixes. */
  | { op: 'patch'; path: string; lines: string[]; moveTo?: string }
  | { op: 'delete'; path: string }
  | { op: 'mkdir'; path: string }
  /** The result cannot be worked out, as for a notebook cell or a fragment that a model merges. */
  | { op: 'unknown'; path: string; fragment: string };

export type ToolUse =
  /** With no `cwd`, it goes to a terminal that stays wherever earlier commands left it. */
  | { kind: 'command'; command: string; shell: Shell; cwd?: string }
  | { kind: 'edit'; edits: FileEdit[] }
  | { kind: 'read'; paths: string[] }
  | { kind: 'fetch'; urls: string[] }
  /** An MCP or unknown tool. `input` is its arguments as JSON. */
  | { kind: 'tool'; input: string }
  /** The agent's own bookkeeping, such as a to-do list, or a subagent whose calls fire hooks of their own. */
  | { kind: 'inert' };

export interface ToolCall {
  /** The tool's name, as the policy's `tools` lists name it. */
  name: string;
  use: ToolUse;
  id?: string;
  /** The same in two firings for one call, and different for two calls, where the payload has such a thing. */
  stamp?: string;
  /** Which hook file's format fired. With no id, equal calls in different formats are one call. */
  format?: string;
  /** Set where calls that write never overlap: then a new one proves that the last in this lane has ended. */
  lane?: string;
  /** The command goes on after its after-event. */
  background?: boolean;
}

/** A hook payload in the terms that all agents share. */
export type HookEvent = {
  /** The real caller, which may have loaded another agent's hook file. */
  agent: AgentId;
  conversation: string;
  /** Absolute. */
  cwd?: string;
  /** The project's folder, where the payload names one apart from `cwd`. */
  root?: string;
} & (
  | { phase: 'before'; call: ToolCall }
  | { phase: 'after'; call: ToolCall; exitCode?: number; failed?: boolean }
  /** The turn or the session has ended. */
  | { phase: 'stop' }
  | { phase: 'other' }
);

export type HookVerdict =
  /** No opinion. With `ticket`, the command must be run through the script in that folder. */
  | { kind: 'proceed'; ticket?: string }
  /** Only before a call. */
  | { kind: 'deny'; reason: string }
  /** Only after a call or at a stop. `withholds` asks for the call's output to be replaced, where that can be done. */
  | { kind: 'tell'; message: string; withholds: boolean };
