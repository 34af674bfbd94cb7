// Hook calls through the launcher, which has a running guard answer them and starts Node only when it must.
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { until, useProjects } = require('../support/project.js');
const { CALLERS, firing } = require('./contract/callers.js');

const claude = CALLERS['claude-code'];

describe('a hook whose guard is running', function () {
  this.timeout(120_000);
  const newProject = useProjects();
  let project, launcher;
  const nodeStarts = () => (project.read(join(project.base, 'starts')) ?? '').length;

  function ask(tool, { timeout = '900', cwd = project.root } = {}) {
    const { event, payload } = firing(claude, 'before', tool, { cwd });
    const args = ['hook', 'claude-code', event, '--timeout', timeout];
    return new Promise((resolve) => {
      const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr });
      execFile(launcher, args, { cwd, env: project.env }, done).stdin.end(JSON.stringify(payload));
    }).then(claude.denial);
  }

  beforeEach(async () => {
    project = newProject();
    assert.equal(project.cli(['install', 'claude-code']).status, 0);
    const counting = join(project.base, 'node');
    const script = `#!/bin/sh\nprintf . >>${project.base}/starts\nexec ${process.execPath} "$@"\n`;
    fs.writeFileSync(counting, script, { mode: 0o755 });
    await project.call('status');
    launcher = join(project.stateHome, 'bin', 'firebreak');
    project.write(launcher, project.read(launcher).replace(/^node=.*/m, `node=${counting}`));
  });

  it('allows and refuses without starting Node', async () => {
    assert.equal(await ask(claude.tools.shell('ls')), undefined);
    assert.match(await ask(claude.tools.shell('rm -rf ~/ # é')), /Firebreak/);
    assert.equal(nodeStarts(), 0);
    assert.ok(project.log().some((receipt) => JSON.stringify(receipt).includes('# é')));
  });

  it('hands a large payload, or the call of a dead guard, to Node whole', async () => {
    const large = claude.tools.write(project.path('.git/hooks/pre-commit'), 'x'.repeat(9 << 20));
    assert.doesNotMatch(await ask(large), /could not decide/);
    assert.equal(nodeStarts(), 1);
    await project.killGuard();
    assert.doesNotMatch(await ask(claude.tools.shell('rm -rf ~/')), /could not decide/);
    assert.equal(nodeStarts(), 2);
  });

  it("leaves a nested repository's calls to that repository's guard", async () => {
    project.sh('git init -q inner');
    assert.match(await ask(claude.tools.shell('rm -rf ~/'), { cwd: project.path('inner') }), /Firebreak/);
    const filed = (cwd) => project.cli(['log', '--json'], { cwd }).stdout.includes('rm -rf');
    assert.deepEqual([filed(project.path('inner')), filed(project.root)], [true, false]);
  });

  it('refuses when the guard dies during the call', async () => {
    await project.window();
    const waiting = ask(claude.tools.write(project.path('.github/workflows/new.yml'), 'x\n'));
    await until(async () => (await project.call('status')).pending.length > 0);
    await project.killGuard();
    assert.match(await waiting, /could not decide/);
  });

  it('refuses by its deadline when the guard hangs', async () => {
    const { pid } = await project.call('status');
    process.kill(pid, 'SIGSTOP');
    try {
      assert.match(await ask(claude.tools.shell('ls'), { timeout: '10' }), /no decision came in time/);
    } finally {
      process.kill(pid, 'SIGCONT');
    }
  });
});
