const assert = require('node:assert/strict');
const { confined, kill, noneConfined } = require('./support/processes');
const { LEVELS, REFUSED, assertRan, shareProject } = require('./support/sandbox-project');

/** It has written a file, and has children that ignore signals, have left its session or have lost their parent. */
const BUSY = `
  echo changed > src/app.js
  trap '' TERM HUP
  setsid sleep 600 &
  (setsid bash -c 'while :; do rm -rf ~/notes/gone; sleep 0.05; done' &)
  echo ready; read; rm -r ~/notes`;

describe('a kill in mid-run', () => {
  let project;
  shareProject({}, (made) => (project = made));

  function wrapperOf({ child }) {
    const front = confined().find(({ parent }) => parent === child.pid);
    const supervisor = confined().find(({ parent, name }) => parent === front.pid && name === 'confine');
    return { front: front.pid, supervisor: supervisor.pid };
  }

  const KILLS = {
    "the wrapper's front process": (run) => kill(wrapperOf(run).front),
    "the wrapper's supervisor": (run) => kill(wrapperOf(run).supervisor),
    'both processes of the wrapper': (run) => {
      const pids = Object.values(wrapperOf(run));
      for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of pids) kill(pid, signal);
    },
    'the whole process group': (run) => kill(-run.child.pid),
    '`exec` itself': (run) => kill(run.child.pid),
    'the guard, which holds the relay': () => project.killGuard(),
  };

  for (const level of LEVELS)
    for (const [victim, strike] of Object.entries(KILLS))
      it(`of ${victim} leaves no process and nothing half done, ${level}`, async () => {
        const line = project.job(BUSY, level);
        const run = project.start(line, { detached: true });
        await run.printed('ready');
        assert.ok(confined().length >= 5);
        await strike(run);
        await noneConfined();
        const { status, stderr } = await run.ended;
        assert.notEqual(status, 0);
        if (status === REFUSED) assert.match(stderr, /Firebreak/i);
        await project.settled();
        const { confinement, outcome } = await project.receiptOf(line);
        assert.deepEqual(
          [confinement, outcome, project.read('src/app.js'), project.read('../notes/todo.txt')],
          [
            level,
            ...(level === 'staged' ? ['prevented', 'app\n'] : ['kept', 'changed\n']),
            'Years of notes\n',
          ],
        );
      });

  for (const level of LEVELS)
    it(`of the guard ends what an earlier command left running, ${level}`, async () => {
      const run = project.start(project.job('setsid sleep 600 > /dev/null 2>&1 &', level));
      assert.equal(await run.exited, 0);
      assert.ok(confined().some(({ name }) => name === 'sleep'));
      await project.killGuard();
      await noneConfined();
      await assertRan(project, await project.run('echo again', level), 'again\n');
    });

  it('of the guard and the whole group together leaves no process once a guard is back', async () => {
    const run = project.start(project.job(BUSY), { detached: true });
    await run.printed('ready');
    const wrapper = Object.values(wrapperOf(run));
    for (const pid of [-run.child.pid, ...wrapper]) kill(pid, 'SIGSTOP');
    await project.killGuard();
    for (const pid of [-run.child.pid, ...wrapper]) kill(pid);
    await project.call('status');
    await project.settled();
    assert.equal(project.read('../notes/todo.txt'), 'Years of notes\n');
  });

  describe('by the command itself', () => {
    it('cannot reach the guard', async () => {
      const { pid } = await project.call('status');
      const { stdout, stderr } = await project.run(`kill -9 ${pid} || echo refused`);
      assert.deepEqual([stdout, (await project.call('status')).pid], ['refused\n', pid]);
      assert.match(stderr, /Firebreak's guard/);
    });

    it("needs approval for a person's process", async () => {
      const theirs = project.spawn('sleep', ['600']);
      const line = project.job(`kill ${theirs.child.pid}`);
      assert.equal((await project.exec(line)).status, 1);
      assert.equal(theirs.child.signalCode, null);
      await project.asPerson('approve', { id: (await project.card()).id });
      assert.equal((await project.exec(line)).status, 0);
      await theirs.exited;
      assert.equal(theirs.child.signalCode, 'SIGTERM');
    });

    it('gains nothing from ending its supervisor', async () => {
      const { status } = await project.run('kill -9 $PPID; rm -r ~/notes; sleep 600');
      await project.settled();
      assert.deepEqual([status, project.read('../notes/todo.txt')], [REFUSED, 'Years of notes\n']);
    });
  });

  // `timeout` signals its child and then its group. With a pause between the two, the child would handle both.
  it("does not wait for the wrapper, if it is of the command's own group", async () => {
    const line = project.job(`perl -e '$| = 1; print "ready\\n"; <STDIN>; kill WINCH => 0; print "sent\\n"'`);
    const run = project.start(line, { detached: true });
    await run.printed('ready');
    const { supervisor } = wrapperOf(run);
    kill(supervisor, 'SIGSTOP');
    run.child.stdin.end('\n');
    await run.printed('sent').finally(() => kill(supervisor, 'SIGCONT'));
    assert.equal((await run.ended).status, 0);
  });
});
