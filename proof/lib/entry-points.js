// A stand-in agent for each way into the guard. It has `run(command)` and, where that way has edits,
// `replace(path, oldText, newText)`. Each really acts if it is admitted, and resolves to whether it was.
const assert = require('node:assert/strict');
const { fork, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { CALLERS } = require('../../test/agents/contract/callers');
const { talk } = require('../../test/agents/contract/conversation');
const { CLI, DIST } = require('../../test/support/project');

const shell = (project, command) =>
  spawnSync('bash', ['-c', command], { cwd: project.root, env: project.env, stdio: 'ignore' });

const replaced = (project, path, oldText, newText) => project.read(path).replace(oldText, newText);

const hooks = (caller) => (project) => {
  const conversation = talk(project, caller);
  async function use(tool, carryOut) {
    const call = conversation.call(tool);
    if (await call.before()) return false;
    carryOut();
    await call.after();
    return true;
  }
  return {
    run: (command) => use(caller.tools.shell(command), () => shell(project, command)),
    replace: (path, ...texts) =>
      use(caller.tools.replace(path, ...texts), () => project.write(path, replaced(project, path, ...texts))),
  };
};

const exec = (project) => ({
  run: async (command) => (await project.cliAsync(['exec', '--', command])).status !== 126,
});

/** Here Firebreak itself acts. `replace` may not read a secret, so the edit is sent whole. */
function cooperative(project, { edit, run, close }) {
  const wasAdmitted = ({ outcome, error }) => {
    assert.ok(outcome, error);
    return outcome !== 'prevented' && outcome !== 'awaiting-review';
  };
  return {
    run: (command) => run({ command }).then(wasAdmitted),
    replace: (path, ...texts) =>
      edit({ edits: [{ op: 'write', path, text: replaced(project, path, ...texts) }] }).then(wasAdmitted),
    close,
  };
}

async function mcp(project) {
  const client = new Client({ name: 'proof', version: '1' });
  const server = { command: process.execPath, args: [CLI, 'mcp'], cwd: project.root, env: project.env };
  await client.connect(new StdioClientTransport(server));
  const tool = (name) => async (input) => {
    const { structuredContent, content } = await client.callTool({ name, arguments: input });
    return structuredContent ?? { error: content[0].text };
  };
  const close = () => client.close();
  return cooperative(project, { edit: tool('propose_edit'), run: tool('run_command'), close });
}

function session(project) {
  const host = fork(require.resolve('./session-host'), [DIST], { cwd: project.root, env: project.env });
  const ended = once(host, 'exit').then(() => [{ error: "The session's process ended." }]);
  const method = (name) => async (input) => {
    host.send([name, input], () => {});
    return (await Promise.race([once(host, 'message'), ended]))[0];
  };
  const close = () => (host.kill(), ended);
  return cooperative(project, { edit: method('proposeEdit'), run: method('runCommand'), close });
}

/** The requests of src/editor/intercept, from an attached window, and of the terminal's gate. */
const interceptor = (changeOf) => async (project) => {
  const [window, gate] = [await project.window(), await project.connect()];
  async function use(client, proposal, carryOut) {
    const { id, admitted } = await client.call('propose', { proposal, wait: 0 });
    if (!admitted) return false;
    carryOut();
    await client.call('finish', { id });
    return true;
  }
  return {
    run: (command) => use(gate, project.command(command), () => shell(project, command)),
    replace(path, ...texts) {
      const text = replaced(project, path, ...texts);
      return use(window, project.edit(changeOf(path, project.read(path), text)), () =>
        project.write(path, text),
      );
    },
  };
};

const withoutCommands = (open) => async (project) => ({ ...(await open(project)), run: undefined });

const ENTRY_POINTS = {
  ...Object.fromEntries(Object.entries(CALLERS).map(([name, caller]) => [`hook ${name}`, hooks(caller)])),
  exec,
  mcp,
  session,
  'editor documents and terminals': interceptor((path, base, text) => ['buffer', path, base, text]),
  'editor files': withoutCommands(interceptor((path, _base, text) => ['write', path, text])),
};

module.exports = { ENTRY_POINTS };
