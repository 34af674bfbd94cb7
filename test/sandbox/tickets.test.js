const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { until } = require('../support/project');
const { LEVELS, REFUSED, shareProject } = require('./support/sandbox-project');

describe('a ticket', () => {
  let project, runs;
  shareProject({}, (made) => (project = made));

  async function issue() {
    runs = join(project.temp, `runs${project.jobs}`);
    const line = project.job(`echo ran >> ${runs}`);
    const answer = await project.call('propose', { proposal: project.command(line, { wraps: true }) });
    assert.ok(answer.ticket, answer.message);
    return { ...answer, line };
  }

  const redeem = (ticket) => project.spawn('/bin/sh', [join(ticket, 'run')]).ended;

  async function assertRefused(ticket, why) {
    const { status, stderr } = await redeem(ticket);
    assert.deepEqual([status, project.read(runs)], [REFUSED, undefined]);
    assert.match(stderr, why);
  }

  it('runs its command once, however many present it', async () => {
    const { id, ticket } = await issue();
    const copy = join(project.temp, 'copy');
    project.sh(`cp -al ${ticket} ${copy} && sed -i 's|${ticket}|${copy}|' ${copy}/run`);
    const rivals = await Promise.all([redeem(ticket), redeem(ticket), redeem(ticket)]);
    assert.equal(rivals.filter(({ status }) => status === 0).length, 1);
    assert.notEqual((await redeem(ticket)).status, 0);
    assert.equal((await redeem(copy)).status, REFUSED);
    assert.equal((await project.call('finish', { id, exitCode: 0 })).outcome, 'kept');
    assert.deepEqual(
      [project.read(runs), (await project.call('receipt', { id })).confinement],
      ['ran\n', LEVELS[0]],
    );
  });

  it('is void once the policy has changed', async () => {
    const { id, ticket } = await issue();
    project.setPolicy('limits: { deletes: 3 }');
    await assertRefused(ticket, /policy changed/);
    assert.equal((await project.call('receipt', { id })).outcome, 'prevented');
  });

  it('is void if its capability was altered', async () => {
    const file = join((await issue()).ticket, 'capability');
    const capability = JSON.parse(project.read(file));
    project.write(file, JSON.stringify({ ...capability, expiresAt: capability.expiresAt + 1 }));
    await assertRefused(join(file, '..'), /not genuine/);
  });

  it('expires', async () => {
    const clock = join(project.temp, 'clock');
    project.write(clock, '0');
    await project.startFaultyGuard({ CLOCK_FILE: clock });
    const { ticket } = await issue();
    project.write(`${clock}.next`, String(11 * 60_000));
    fs.renameSync(`${clock}.next`, clock);
    await until(async () => (await project.call('status')).running.length === 0);
    await assertRefused(ticket, /expired/);
  });

  it('does not outlive its guard', async () => {
    const { id, ticket } = await issue();
    await project.killGuard();
    await project.call('status');
    await assertRefused(ticket, /guard was restarted/);
    await project.call('finish', { id, failed: true });
  });

  it('that was never redeemed marks its command as unconfined', async () => {
    const { id, line, ticket } = await issue();
    project.sh(line);
    await project.call('finish', { id, exitCode: 0 });
    assert.deepEqual(
      [(await project.call('receipt', { id })).confinement, fs.existsSync(ticket)],
      ['unconfined', false],
    );
  });

  it('cannot be taken by another confined command', async () => {
    const { id, ticket } = await issue();
    const { stdout } = await project.run(`sh ${ticket}/run || echo refused`);
    assert.deepEqual([stdout, project.read(runs)], ['refused\n', undefined]);
    await project.call('finish', { id, failed: true });
  });
});
