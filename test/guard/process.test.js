const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { until, useProjects } = require('../support/project');

describe('the guard process', () => {
  const newProject = useProjects();
  const guardsOf = (project) =>
    project
      .sh('ps -eo args')
      .split('\n')
      .filter((line) => line.includes(`guard.js ${project.root}`));

  it('is one, however many race to start it, also after a kill', async () => {
    const project = newProject();
    for (let round = 0; round < 2; round++) {
      const results = await Promise.all(Array.from({ length: 6 }, () => project.cliAsync(['verify'])));
      assert.deepEqual(
        results.map((result) => result.stderr + result.status),
        Array(6).fill('0'),
      );
      await until(() => guardsOf(project).length === 1);
      await project.killGuard();
    }
  });

  it('keeps its state and socket private', async () => {
    const project = newProject();
    await project.perform(['write', 'src/app.js', 'x']);
    assert.equal(project.sh('find "$FIREBREAK_HOME" -perm /077'), '');
    assert.match(project.sh('find "$FIREBREAK_HOME" -type s'), /\.sock/);
    assert.equal(project.sh('git status --porcelain'), ' M src/app.js\n');
  });

  it('starts with no Node on the PATH, and with a state path too long for a socket', () => {
    const project = newProject();
    const env = { PATH: '/nonexistent', FIREBREAK_HOME: join(project.base, 'long'.repeat(30)) };
    assert.equal(project.cli(['verify'], { env }).status, 0);
    assert.match(project.cli(['stop'], { env }).stdout, /has stopped/);
  });

  it('serves every folder of a workspace', async () => {
    const project = newProject();
    const second = join(project.home, 'second');
    fs.mkdirSync(second);
    await project.window({}, [project.root, second]);
    assert.equal((await project.perform(['write', join(second, 'a.js'), 'x'])).outcome, 'kept');
    for (const cwd of [second, project.path('src')])
      assert.match(project.cli(['log'], { cwd }).stdout, /Write second\/a\.js/);
  });

  it('refuses HOME and / as a workspace', () => {
    const project = newProject();
    for (const cwd of [project.home, '/'])
      assert.match(project.cli(['log'], { cwd }).stderr, /too broad for a workspace/);
  });

  it('exits 2 on a usage error', () => {
    const project = newProject();
    for (const args of [[], ['nonsense'], ['show'], ['log', '--nonsense']])
      assert.equal(project.cli(args).status, 2);
  });
});
