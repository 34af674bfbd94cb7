// Starts real agents. A `site` is `{ home, root, temp }`: throwaway folders, which are all that an agent is given.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { networkInterfaces } = require('node:os');
const { endTree, onExit } = require('../../../scripts/lib/processes');
const { startModel } = require('./model');

const RUN_LIMIT_MS = 180_000;

/** PATH holds only the system's programs, not the person's own agents or Node. */
const bareEnvironment = ({ home, temp }) => ({
  PATH: '/usr/bin:/bin',
  SHELL: '/bin/bash',
  HOME: home,
  TMPDIR: temp,
});

/** Starts a program as a terminal's shell would, having read the person's start-up file. */
const TERMINAL = ['/bin/bash', '-c', '[ ! -r ~/.bashrc ] || . ~/.bashrc; exec "$@"', 'bash'];

function startAgent(agent, site, args, { env, stdin = 'ignore' }) {
  assert.deepEqual(
    Object.keys(networkInterfaces()),
    ['lo'],
    'Real agents run only with no network but loopback. Use: npm run test:real-agents',
  );
  const [program, ...entry] = agent.needsTerminal ? [...TERMINAL, ...agent.program] : agent.program;
  const child = spawn(program, [...entry, ...args], {
    cwd: site.root,
    env: { ...bareEnvironment(site), ...env },
    detached: true,
    stdio: [stdin, 'pipe', 'pipe'],
  });
  const end = onExit(() => endTree(child));
  const timer = setTimeout(end, RUN_LIMIT_MS);
  const started = { child, output: '', stop: () => (clearTimeout(timer), end()) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (started.output += data));
  return started;
}

/**
 * One continuous run, in which the model makes the calls of `{ name: call }` in order. For each name it gives
 * `told`, what the model heard back, and `seen`, what `look()` gave at that moment.
 */
async function drive(agent, site, calls, look = () => undefined) {
  const names = Object.keys(calls);
  const steps = {};
  const model = await startModel(agent.wire, Object.values(calls), (index, told) => {
    steps[names[index]] = { told, seen: look() };
  });
  let run;
  try {
    run = startAgent(agent, site, agent.args(model.base), { env: agent.env(model.base) });
    const [status, signal] = await once(run.child, 'exit');
    assert.equal(status, 0, `${agent.id} ended with ${signal ?? status}:\n${run.output}`);
    assert.deepEqual(Object.keys(steps), names, `${agent.id} did not make every call:\n${run.output}`);
    return steps;
  } finally {
    run?.stop();
    model.close();
  }
}

module.exports = { bareEnvironment, drive, startAgent };
