const assert = require('node:assert/strict');
const { REFUSED, shareProject } = require('../support/sandbox-project');

describe('where user namespaces are refused', () => {
  let project;
  shareProject({}, (made) => (project = made));

  it('fences by Landlock, and says why', async () => {
    assert.throws(() => project.sh('unshare --user true'), /unshare failed/);
    await project.run('true');
    const { level, cause } = (await project.call('status')).confinement;
    assert.equal(level, 'landlock');
    assert.match(cause, /user namespaces are refused/);
    assert.match((await project.cliAsync(['doctor'])).stdout, /Landlock/);
  });

  it("does not lose a person's uncommitted work", async () => {
    project.write('src/app.js', 'unfinished\n');
    const { status } = await project.run('git reset -q --hard; rm src/app.js');
    assert.deepEqual([status === 0, project.read('src/app.js')], [false, 'unfinished\n']);
  });

  it('refuses an opaque command under strict, which needs a trial', async () => {
    project.setPolicy('extends: strict');
    const { status } = await project.exec(project.job('echo x > made.txt'));
    assert.deepEqual([status, project.read('made.txt')], [REFUSED, undefined]);
  });
});
