const assert = require('node:assert/strict');
const { assertVerdict, shareProject } = require('./support/fork-project');

describe('where user namespaces are refused', () => {
  let project;
  // The limit belongs to the guard's own namespace; the machine's is untouched.
  shareProject({}, (made) => {
    project = made;
    project.startGuardAfter('echo 0 > /proc/sys/user/max_user_namespaces');
  });

  it('blocks an opaque command with the remedy, and still runs a readable one', async () => {
    const result = await project.exec(project.script('echo x > blocked.txt'));
    assertVerdict(result, 'BLOCK');
    assert.match(result.message, /user namespaces are switched off[^]*sysctl[^]*fork\.backend: off/);
    assert.deepEqual([result.status, project.read('blocked.txt')], [126, undefined]);
    assert.equal((await project.exec('cat src/app.js')).stdout, 'app\n');
  });

  it('has doctor name the cause', () => {
    const { status, stdout } = project.cli(['doctor']);
    assert.equal(status, 1);
    assert.match(stdout, /user namespaces are switched off[^]*sysctl[^]*backend: off/);
  });

  it('runs a command trusted from its receipt, until it is forgotten', async () => {
    const line = project.script('echo x >> trusted.txt');
    const { id } = await project.exec(line);
    const { stdout } = project.cli(['policy', 'trust', id]);
    assert.equal((await project.exec(line)).status, 0);
    assert.equal(project.cli(['policy', 'forget', stdout.split(' ')[0]]).status, 0);
    assertVerdict(await project.exec(line), 'BLOCK');
    assert.equal(project.read('trusted.txt'), 'x\n');
  });

  it('runs under RunGuard alone with fork.backend off, and says so', async () => {
    project.setPolicy('fork: { backend: off }');
    const { id } = await project.exec(project.script('echo x > unmeasured.txt'));
    assert.equal(project.read('unmeasured.txt'), 'x\n');
    assert.equal((await project.call('receipt', { id })).learnt, 'not-measured');
    assert.equal(project.cli(['doctor']).status, 0);
    const drifted = await project.exec(project.script('echo x > .github/workflows/ci.yml'));
    assert.deepEqual([drifted.status, project.read('.github/workflows/ci.yml')], [126, 'name: ci\n']);
  });
});
