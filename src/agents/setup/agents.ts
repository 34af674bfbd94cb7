import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { AgentId } from '../../core/hook';

/** Where agents keep their settings, and where Firebreak keeps its own. */
export interface Machine {
  home: string;
  env: NodeJS.ProcessEnv;
  stateHome: string;
}

export const thisMachine = (stateHome: string): Machine => ({ home: homedir(), env: process.env, stateHome });

/** What a hook is asked to do: have a session's commands wrapped, decide a call, report on one, or close a session. */
export type Role = 'opening' | 'before' | 'after' | 'closing';

/** How one agent is connected, at user level. */
export interface AgentSetup {
  name: string;
  folder(machine: Machine): string;
  /** Relative to the folder. */
  hookFile: string;
  /** Top-level keys that the file needs beside `hooks`. */
  header?: Record<string, unknown>;
  /** Whether an event lists groups that each hold `hooks`, rather than the hooks themselves. */
  grouped: boolean;
  events: Record<string, Role>;
  entry(command: string, seconds: number, role: Role): Record<string, unknown>;
  programs: string[];
  extensions: string[];
  /** What the person must still do after connecting. */
  nextStep?: string;
  blindSpots: string[];
  /** Ends a sentence on which of its sessions have their commands wrapped. Absent where none can be. */
  wrapping?: string;
}

const movable =
  (variable: string, name: string) =>
  ({ env, home }: Machine) =>
    resolve(env[variable] || join(home, name));

// Failing closed at a stop would force another turn, and then another.
const blockingEntry: AgentSetup['entry'] = (command, timeout, role) => ({
  type: 'command',
  command,
  timeout,
  ...(role === 'before' && { onFailure: 'block' }),
});

const RUNS_ON_TIMEOUT = 'It runs the tool if the hook hangs past its timeout.';

const IN_NEW_TERMINAL = 'when it is started from a terminal that you opened after connecting.';

export const SETUPS: Record<AgentId, AgentSetup> = {
  copilot: {
    name: 'GitHub Copilot',
    folder: movable('COPILOT_HOME', '.copilot'),
    hookFile: join('hooks', 'firebreak.json'),
    header: { version: 1 },
    grouped: false,
    events: {
      preToolUse: 'before',
      postToolUse: 'after',
      postToolUseFailure: 'after',
      agentStop: 'after',
      sessionEnd: 'closing',
    },
    entry: (command, timeoutSec) => ({ type: 'command', command, timeoutSec }),
    programs: ['copilot'],
    extensions: ['github.copilot-chat'],
    wrapping: `in Copilot CLI, ${IN_NEW_TERMINAL} In VS Code they are wrapped while Copilot has a bash terminal open that began after you connected it, so the first is tried first. That was run with VS Code's terminal tool, but without Copilot itself.`,
    nextStep: 'Restart any Copilot session that is open, and start Copilot CLI from a new terminal.',
    blindSpots: [
      RUNS_ON_TIMEOUT,
      'Inline completions fire no hook.',
      'A session with its own sandbox on cannot reach Firebreak.',
    ],
  },
  'claude-code': {
    name: 'Claude Code',
    folder: movable('CLAUDE_CONFIG_DIR', '.claude'),
    hookFile: 'settings.json',
    grouped: true,
    events: {
      PreToolUse: 'before',
      PostToolUse: 'after',
      PostToolUseFailure: 'after',
      Stop: 'after',
      SessionEnd: 'closing',
      ...(process.platform === 'linux' && { SessionStart: 'opening' }),
    },
    entry: blockingEntry,
    programs: ['claude'],
    extensions: ['anthropic.claude-code'],
    wrapping: 'in sessions that began after you connected it.',
    blindSpots: [
      'An interactive session runs no hooks until you trust its folder.',
      'A session started with --settings can switch hooks off.',
    ],
  },
  codex: {
    name: 'Codex',
    folder: movable('CODEX_HOME', '.codex'),
    hookFile: 'hooks.json',
    grouped: true,
    events: { PreToolUse: 'before', PostToolUse: 'after', Stop: 'after', SessionEnd: 'closing' },
    entry: blockingEntry,
    programs: ['codex'],
    extensions: ['openai.chatgpt'],
    wrapping: 'when it was started after you connected it.',
    nextStep: "Type /hooks in Codex and trust Firebreak's hooks. Until then Codex skips them silently.",
    blindSpots: [
      'Text typed into a running process (write_stdin) fires no hook.',
      'Codex silently skips a hook that you have not trusted, or that has changed since.',
    ],
  },
  gemini: {
    name: 'Gemini CLI',
    folder: ({ env, home }) => resolve(env.GEMINI_CLI_HOME || home, '.gemini'),
    hookFile: 'settings.json',
    grouped: true,
    events: { BeforeTool: 'before', AfterTool: 'after', AfterAgent: 'after', SessionEnd: 'closing' },
    entry: (command, seconds) => ({ name: 'firebreak', type: 'command', command, timeout: seconds * 1000 }),
    programs: ['gemini'],
    extensions: ['google.gemini-cli-vscode-ide-companion'],
    wrapping: IN_NEW_TERMINAL,
    nextStep: 'Restart any Gemini CLI session that is open, from a new terminal.',
    blindSpots: [RUNS_ON_TIMEOUT],
  },
  cursor: {
    name: 'Cursor',
    folder: ({ home }) => join(home, '.cursor'),
    hookFile: 'hooks.json',
    header: { version: 1 },
    grouped: false,
    events: {
      preToolUse: 'before',
      postToolUse: 'after',
      postToolUseFailure: 'after',
      stop: 'after',
      sessionEnd: 'closing',
    },
    entry: (command, timeout, role) => ({ command, timeout, ...(role === 'before' && { failClosed: true }) }),
    programs: ['cursor', 'cursor-agent'],
    extensions: [],
    blindSpots: ['Tab completions fire no hook before they edit.', 'Firebreak was not run against Cursor.'],
  },
  windsurf: {
    name: 'Windsurf',
    folder: ({ home }) => join(home, '.codeium', 'windsurf'),
    hookFile: 'hooks.json',
    grouped: false,
    events: {
      pre_run_command: 'before',
      pre_write_code: 'before',
      pre_read_code: 'before',
      pre_mcp_tool_use: 'before',
      post_run_command: 'after',
      post_write_code: 'after',
      post_read_code: 'after',
      post_mcp_tool_use: 'after',
      post_cascade_response: 'after',
    },
    entry: (command) => ({ command, show_output: true }),
    programs: ['windsurf'],
    extensions: [],
    blindSpots: [
      'It documents no hook for deleting a file or fetching a page.',
      'Firebreak was not run against Windsurf.',
    ],
  },
};

export const hookFileOf = (agent: AgentId, machine: Machine): string =>
  join(SETUPS[agent].folder(machine), SETUPS[agent].hookFile);
