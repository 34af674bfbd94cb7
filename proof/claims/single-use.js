// A capability, and a person's approval, serves once and only in time.
const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const fc = require('fast-check');
const { runCommand } = require('../../src/client/run-command.ts');
const { CapabilityAuthority } = require('../../src/core/capability.ts');
const { until } = require('../../test/support/project');
const { bindingNamed, redeem } = require('../lib/capabilities');
const { SEED, withProject } = require('../lib/projects');

const LIFETIME_MS = 30_000;
const CAPABILITIES = 100;
const RACERS = 6;
const ROUNDS = 10;

/** For each round, the milliseconds after which each racer starts. */
const starts = (rounds) =>
  fc.sample(fc.noBias(fc.array(fc.nat(4), { minLength: RACERS, maxLength: RACERS })), {
    seed: SEED,
    numRuns: rounds,
  });
const race = (delays, act) => Promise.all(delays.map((ms, racer) => sleep(ms).then(() => act(racer))));

async function checkAuthority(report) {
  const replay = report.row('Replayed capabilities are rejected', CAPABILITIES);
  const expiry = report.row('Expired capabilities are rejected', CAPABILITIES);
  const races = report.row('Races to redeem a capability have one winner', CAPABILITIES);
  let now = 0;
  const authority = new CapabilityAuthority(() => now);
  for (const [number, delays] of starts(CAPABILITIES).entries()) {
    const binding = bindingNamed(number);
    const present = (capability, to = authority) => redeem(to, structuredClone(capability), binding);
    await replay.check(number, () => {
      const capability = authority.issue(binding);
      const restarted = new CapabilityAuthority(() => now);
      assert.deepEqual(
        [present(capability), present(capability), present(capability, restarted)],
        ['accepted', 'spent', 'forged'],
      );
    });
    await expiry.check(number, () => {
      const [inTime, late] = [authority.issue(binding), authority.issue(binding)];
      now += LIFETIME_MS - 1;
      assert.equal(present(inTime), 'accepted');
      now += 1 + number ** 3;
      assert.equal(present(late), 'expired');
    });
    await races.check(number, async () => {
      const capability = authority.issue(binding);
      const results = await race(delays, () => present(capability));
      assert.deepEqual(results.sort(), ['accepted', ...Array(RACERS - 1).fill('spent')]);
    });
  }
}

/** Each gets a sensitive file of its own, to which one approved action must add one line. */
const GUARD_RACES = {
  async 'approvals of a waiting command'({ project, agents, command, approveAll }) {
    const running = runCommand(agents[0], command);
    const isWaiting = (item) => item.command === command.action.command && item.waitingUntil;
    const { id } = await until(async () => (await project.call('status')).pending.find(isWaiting));
    const approvals = await approveAll(id);
    await running;
    assert.equal(approvals, 1);
  },
  async 'approvals of an edit whose agent moved on'({ project, path, approveAll }) {
    const { id } = await project.call('perform', {
      proposal: project.edit(['write', path, 'ran\n']),
      wait: 0,
    });
    assert.equal(await approveAll(id), 1);
  },
  async 'retries of an approved command'({ retry, retryAll, approveAll }) {
    assert.equal(await approveAll(await retry(0)), 1);
    await retryAll();
  },
  async 'approvals and retries together'({ retry, retryAll, approveAll }) {
    await Promise.all([approveAll(await retry(0)), retryAll()]);
    await retryAll();
  },
};

async function checkGuard(row, project) {
  const [windows, agents] = [[], []];
  while (agents.length < RACERS) {
    windows.push(await project.window());
    agents.push(await project.connect());
  }
  for (const [kind, [name, play]] of Object.entries(GUARD_RACES).entries()) {
    for (const [round, delays] of starts(ROUNDS).entries()) {
      const path = `.github/workflows/${kind}-${round}.yml`;
      const command = project.command(`echo ran >> ${path}`);
      async function retry(racer) {
        const { id, admitted } = await agents[racer].call('propose', { proposal: command, wait: 0 });
        if (admitted) {
          project.sh(command.action.command);
          await agents[racer].call('finish', { id, exitCode: 0 });
        }
        return id;
      }
      const approve = (id, racer) =>
        windows[racer].call('approve', { id }).then(
          ({ result }) => result === 'approved',
          () => false,
        );
      const approveAll = async (id) =>
        (await race(delays, (racer) => approve(id, racer))).filter(Boolean).length;
      const retryAll = () => race(delays.toReversed(), retry);
      await row.check(`${name}, round ${round}`, async () => {
        await play({ project, agents, path, command, retry, retryAll, approveAll });
        assert.equal(project.read(path), 'ran\n');
      });
    }
  }
}

module.exports = async (report) => {
  await checkAuthority(report);
  const races = Object.keys(GUARD_RACES).length * ROUNDS;
  const row = report.row('Races of approvals and retries run the item once', races);
  await withProject({}, (project) => checkGuard(row, project));
};
