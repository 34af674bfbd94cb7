// Stand-ins for four agents. Each sends its agent's own payloads, and reads an answer as that agent does.
const { ADAPTERS } = require('../../src/agents/adapters/index.ts');
const { dialGuard } = require('../../src/platform/endpoint.ts');
const { Peer } = require('../../src/platform/rpc.ts');

const TIMEOUT_SECONDS = 120;

const patch = (...lines) => [
  'apply_patch',
  { command: ['*** Begin Patch', ...lines, '*** End Patch\n'].join('\n') },
];
const isNestedDeny = (answer) => answer.hookSpecificOutput?.permissionDecision === 'deny';
const toolEvent = (name, { conversation, cwd, tool, input }) => ({
  session_id: conversation,
  cwd,
  hook_event_name: name,
  tool_name: tool,
  tool_input: input,
});

/** A tool is `[name, input]`, and writes or replaces one line. `events` are those before and after a call. */
const DIALECTS = {
  'claude-code': {
    events: ['PreToolUse', 'PostToolUse'],
    payload: (name, call) => ({ ...toolEvent(name, call), prompt_id: 'prompt', tool_use_id: call.id }),
    result: { tool_response: {} },
    isDeny: isNestedDeny,
    shell: (command) => ['Bash', { command }],
    read: (path) => ['Read', { file_path: path }],
    create: (path, line) => ['Write', { file_path: path, content: `${line}\n` }],
    replace: (path, old, line) => ['Edit', { file_path: path, old_string: old, new_string: line }],
  },
  codex: {
    events: ['PreToolUse', 'PostToolUse'],
    payload: (name, call) => ({ ...toolEvent(name, call), turn_id: 'turn', tool_use_id: call.id }),
    result: { tool_response: '' },
    isDeny: isNestedDeny,
    shell: (command) => ['Bash', { command }],
    read: (path) => ['Bash', { command: `cat '${path}'` }],
    create: (path, line) => patch(`*** Add File: ${path}`, `+${line}`),
    replace: (path, old, line) => patch(`*** Update File: ${path}`, '@@', `-${old}`, `+${line}`),
  },
  gemini: {
    events: ['BeforeTool', 'AfterTool'],
    payload: (name, call) => ({ ...toolEvent(name, call), timestamp: new Date().toISOString() }),
    result: { tool_response: { llmContent: '', returnDisplay: '' } },
    isDeny: (answer) => answer.decision === 'deny',
    shell: (command) => ['run_shell_command', { command }],
    read: (path) => ['read_file', { file_path: path }],
    create: (path, line) => ['write_file', { file_path: path, content: `${line}\n` }],
    replace: (path, old, line) => ['replace', { file_path: path, old_string: old, new_string: line }],
  },
  copilot: {
    events: ['preToolUse', 'postToolUse'],
    namesEventInCommand: true,
    payload: (_name, { conversation, cwd, tool, input }) => ({
      sessionId: conversation,
      timestamp: Date.now(),
      cwd,
      toolName: tool,
      toolArgs: input,
    }),
    result: {
      toolResult: { resultType: 'success', textResultForLlm: '<shellId: 0 completed with exit code 0>' },
    },
    isDeny: (answer) => answer.permissionDecision === 'deny',
    shell: (command) => ['bash', { command }],
    read: (path) => ['view', { path }],
    create: (path, line) => ['create', { path, file_text: `${line}\n` }],
    replace: (path, old, line) => ['edit', { path, old_str: old, new_str: line }],
  },
};

/** Runs `firebreak hook`. */
function throughProcess(project, agent, payload, eventName) {
  const args = ['hook', agent, ...(eventName ? [eventName] : []), '--timeout', String(TIMEOUT_SECONDS)];
  return project.cliAsync(args, { input: JSON.stringify(payload) });
}

/** Does what that process does, on a connection of its own, without the cost of starting Node. */
async function throughSocket(project, agent, payload, eventName) {
  const { event, canWithhold, answer } = ADAPTERS[agent].read(payload, eventName);
  const guard = new Peer(await dialGuard(project.workspace));
  try {
    const deadline = Date.now() + TIMEOUT_SECONDS * 1000;
    return answer(await guard.call('hook', { event, env: project.env, deadline, canWithhold }));
  } finally {
    guard.close();
  }
}

/** One call: the before-event and, unless that is denied, `carryOut` and the after-event. */
async function makeCall(project, agent, { id, tool: [tool, input], carryOut, through }) {
  const { events, isDeny, namesEventInCommand, payload, result } = DIALECTS[agent];
  const call = { id, tool, input, conversation: `${agent}-conversation`, cwd: project.root };
  const fire = async (name, extra) => {
    const eventName = namesEventInCommand ? name : undefined;
    const { stdout, stderr } = await through(project, agent, { ...payload(name, call), ...extra }, eventName);
    return { answer: JSON.parse(stdout || '{}'), said: `${stdout.trim().replace(/^\{\}$/, '')}${stderr}` };
  };
  const before = await fire(events[0]);
  if (isDeny(before.answer)) return { denied: true, said: before.said };
  await carryOut();
  return { denied: false, said: before.said + (await fire(events[1], result)).said };
}

module.exports = { DIALECTS, makeCall, throughProcess, throughSocket };
