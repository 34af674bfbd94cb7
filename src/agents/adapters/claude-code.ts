import { numberIn, peek } from './fields';
import { block, json, nestedContext, nestedDeny, sessionOrigin, type Protocol } from './protocol';
import {
  command,
  edit,
  fetchUrl,
  grep,
  inert,
  ownTools,
  read,
  replace,
  unknownTool,
  useOf,
  type Tools,
} from './tools';

const TOOLS: Tools = {
  Bash: (input, cwd) => command(input.text('command'), 'posix', cwd),
  PowerShell: (input, cwd) => command(input.text('command'), 'powershell', cwd),
  Monitor: (input, cwd) => command(input.text('command'), 'posix', cwd),
  Write: (input) => edit({ op: 'write', path: input.word('file_path'), text: input.text('content') }),
  Edit: (input) => edit(replace(input.word('file_path'), [input])),
  MultiEdit: (input) => edit(replace(input.word('file_path'), input.objects('edits'))),
  NotebookEdit: (input) =>
    edit({ op: 'unknown', path: input.word('notebook_path'), fragment: input.optional('new_source') ?? '' }),
  Read: (input) => read(input.word('file_path')),
  NotebookRead: (input) => read(input.word('notebook_path')),
  Grep: grep('files_with_matches'),
  WebFetch: fetchUrl,
  ...inert(`Glob LS Task Agent TodoWrite TodoRead TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop
    BashOutput KillShell AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch`),
  ...ownTools('mcp__firebreak__'),
};

export const claudeCode: Protocol = {
  agent: 'claude-code',
  origin: sessionOrigin,
  call({ payload, moment }, cwd) {
    const [name, input] = [payload.word('tool_name'), payload.get('tool_input')];
    const isMonitor = name === 'Monitor';
    const use = isMonitor && !peek(input, 'command') ? unknownTool(input) : useOf(TOOLS, name, input, cwd);
    const background = use.kind === 'command' && (isMonitor || peek(input, 'run_in_background') === true);
    // Each subagent takes its own turns.
    const inTurn = use.kind === 'edit' || (use.kind === 'command' && !background);
    const lane = inTurn ? (payload.optional('agent_id') ?? 'main') : undefined;
    const movedToBackground = peek(payload.get('tool_response'), 'backgroundTaskId') !== undefined;
    return {
      call: { name, use, id: payload.optional('tool_use_id'), lane },
      background: background || movedToBackground,
      exitCode: moment === 'failure' ? numberIn(payload.get('error'), /^Exit code (\d+)/) : undefined,
    };
  },
  withholds: false,
  deny: (reason) => json(nestedDeny(reason)),
  tell: (message, _, moment) =>
    moment === 'failure' ? nestedContext('PostToolUseFailure', message) : block(message),
  tellAtStop: block,
};
