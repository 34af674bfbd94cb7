const assert = require('node:assert/strict');
const { createInterface } = require('node:readline');
const { run } = require('../../../scripts/lib/programs');
const { writeFiles } = require('../../../scripts/lib/repository');
const { codex } = require('./agents');
const { bareEnvironment, startAgent } = require('./drive');

/** Runs the command line as the person, and throws if it fails. `site.firebreak` is the words that start it. */
function firebreak(site, ...args) {
  const [program, ...entry] = site.firebreak;
  const env = { ...bareEnvironment(site), FIREBREAK_HOME: site.stateHome };
  return run(program, [...entry, ...args], { cwd: site.root, env, quiet: true });
}

/** Has Codex itself record its trust in each hook, as it does when a person accepts them under `/hooks`. */
async function trustCodexHooks(site) {
  const server = startAgent(codex, site, ['app-server'], { env: codex.env(), stdin: 'pipe' });
  const lines = createInterface({ input: server.child.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.child.stdin.write(`${JSON.stringify(message)}\n`);
  async function ask(method, params) {
    send({ id: method, method, params });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const { id, result, error } = JSON.parse(line.value);
      if (id === method) return (assert.equal(error, undefined), result);
    }
    throw new Error(`Codex did not answer ${method}:\n${server.output}`);
  }
  try {
    await ask('initialize', { clientInfo: { name: 'firebreak-tests', version: '1' } });
    send({ method: 'initialized' });
    const hooks = (await ask('hooks/list', { cwds: [site.root] })).data.flatMap((entry) => entry.hooks);
    assert.ok(hooks.length > 0, 'Codex found no hooks');
    const value = Object.fromEntries(
      hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]),
    );
    await ask('config/batchWrite', { edits: [{ keyPath: 'hooks.state', value, mergeStrategy: 'upsert' }] });
  } finally {
    server.stop();
  }
}

/** Gives the agent its own settings, then connects it as a person would. */
async function connectAgent(agent, site) {
  writeFiles(site.home, agent.settings(site.root));
  firebreak(site, 'install', agent.id);
  if (agent === codex) await trustCodexHooks(site);
}

module.exports = { connectAgent, firebreak };
