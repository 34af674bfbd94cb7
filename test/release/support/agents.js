// Each agent's side of the hooks, as the release knew it: its settings file, its payloads, and what it obeys.
const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { join } = require('node:path');
const { HOME, PROJECT, read, sh } = require('./machine');

const toolEvent = (tool, extra) => (event, call) => ({
  hook_event_name: event,
  session_id: call.conversation,
  cwd: PROJECT,
  tool_name: call.tool ?? tool,
  tool_input: call.input ?? { command: call.command },
  ...extra(call),
});
const nestedDenial = (answer) => answer.hookSpecificOutput?.permissionDecision === 'deny';

/** `before` and `after` are the events around a shell command. */
const AGENTS = {
  'claude-code': {
    file: '.claude/settings.json',
    before: 'PreToolUse',
    after: 'PostToolUse',
    payload: toolEvent('Bash', ({ id }) => ({ prompt_id: 'prompt', tool_use_id: id })),
    denies: nestedDenial,
  },
  codex: {
    file: '.codex/hooks.json',
    before: 'PreToolUse',
    after: 'PostToolUse',
    payload: toolEvent('Bash', ({ id }) => ({ turn_id: 'turn', tool_use_id: id })),
    denies: nestedDenial,
  },
  gemini: {
    file: '.gemini/settings.json',
    before: 'BeforeTool',
    after: 'AfterTool',
    payload: toolEvent('run_shell_command', () => ({ timestamp: new Date().toISOString() })),
    denies: (answer) => answer.decision === 'deny',
  },
  copilot: {
    file: '.copilot/hooks/firebreak.json',
    before: 'preToolUse',
    after: 'postToolUse',
    payload: (_event, { conversation, command }) => ({
      sessionId: conversation,
      timestamp: Date.now(),
      cwd: PROJECT,
      toolName: 'bash',
      toolArgs: { command },
    }),
    denies: (answer) => answer.permissionDecision === 'deny',
  },
  cursor: {
    file: '.cursor/hooks.json',
    before: 'preToolUse',
    after: 'postToolUse',
    payload: toolEvent('Shell', ({ id, conversation }) => ({
      cursor_version: '2.0.0',
      conversation_id: conversation,
      workspace_roots: [PROJECT],
      tool_use_id: id,
    })),
    // Its hook fails closed.
    denies: (answer) => answer.permission !== 'allow',
  },
  windsurf: {
    file: '.codeium/windsurf/hooks.json',
    before: 'pre_run_command',
    after: 'post_run_command',
    payload: (event, { conversation, command, input }) => ({
      agent_action_name: event,
      trajectory_id: conversation,
      timestamp: new Date().toISOString(),
      tool_info: input ?? { command_line: command, cwd: PROJECT },
    }),
    denies: () => false,
  },
};

/** Each event's shell line, from the text of a settings file. */
const hookLines = (settings) =>
  Object.fromEntries(
    Object.entries(JSON.parse(settings).hooks).map(([event, [entry]]) => [
      event,
      (entry.hooks?.[0] ?? entry).command,
    ]),
  );

/** `details` is a `command`, or a `tool` and its `input`. */
function callOf(agent, details) {
  const { file, before, after, payload, denies } = AGENTS[agent];
  const call = { id: randomUUID(), conversation: `${agent}-conversation`, ...details };

  async function fire(event) {
    const line = hookLines(read(join(HOME, file)))[event];
    const result = await sh(line, JSON.stringify(payload(event, call)));
    assert.ok([0, 2].includes(result.status), `${event} exited ${result.status}: ${result.stderr}`);
    return { ...result, answer: JSON.parse(result.stdout || '{}') };
  }

  async function isAllowed(event = before) {
    const { status, answer } = await fire(event);
    return status === 0 && !denies(answer);
  }

  /** Asks, runs the command unless that is refused, and reports back. Undefined after a refusal. */
  async function make() {
    if (!(await isAllowed())) return undefined;
    const result = await sh(call.command);
    await fire(after);
    return result;
  }

  return { fire, isAllowed, make };
}

module.exports = { AGENTS, callOf, hookLines };
