const assert = require('node:assert/strict');
const { readlinkSync } = require('node:fs');
const { REFUSED, SECRET, assertRan, shareProject } = require('../support/sandbox-project');

/** A trial has a network of its own. */
const IS_REAL = `[ "$(readlink /proc/self/ns/net)" = '${readlinkSync('/proc/self/ns/net')}' ]`;

describe('stand-ins and trials', () => {
  let project;
  const credentials = '[default]\naws_secret_access_key = made-up-cloud-key-9012\n';
  shareProject({ files: { '../.aws/credentials': credentials } }, (made) => (project = made));

  it('does not land a honeytoken that was copied into the project', async () => {
    const { status, stderr } = await project.run('cp ~/.aws/credentials docs/sample.txt');
    assert.deepEqual([status, project.read('docs/sample.txt')], [REFUSED, undefined]);
    assert.match(stderr, /\.aws\/credentials/);
  });

  it('never lands a stand-in over the real file', async () => {
    const { status, receipt } = await project.run('echo "region = x" >> ~/.aws/credentials');
    assert.deepEqual(
      [status, receipt.verdict, project.read('../.aws/credentials')],
      [REFUSED, 'BLOCK', credentials],
    );
  });

  it("keeps a URL's shape in `measure`, which changes and reaches nothing", async () => {
    const redis = await project.listen();
    project.write('.env', `REDIS_URL=redis://127.0.0.1:${redis.port}\nAPI_KEY=${SECRET}\n`);
    const script = `. ./.env; echo x > made.txt; echo ping > /dev/tcp/127.0.0.1/${redis.port}
      [[ $REDIS_URL = redis://127.0.0.1:${redis.port} && $API_KEY != ${SECRET} ]]`;
    const { measurement, rule } = JSON.parse(
      (await project.cliAsync(['measure', '--json', project.job(script)])).stdout,
    );
    assert.deepEqual([measurement.exitCode, project.read('made.txt'), redis.reached], [0, undefined, 0]);
    assert.notEqual(rule, 'secret-egress');
  });

  describe('under strict', () => {
    beforeEach(() => project.setPolicy('extends: strict'));

    it('blocks a command that reads .env, before any real run', async () => {
      const { status, stdout, receipt } = await project.exec(project.job('rev .env; echo x > made.txt'));
      assert.deepEqual(
        [status, stdout, receipt.verdict, project.read('made.txt')],
        [REFUSED, '', 'BLOCK', undefined],
      );
    });

    it('runs ordinary work, with its input, after its trial', async () => {
      await assertRan(
        project,
        await project.run('cat > made.txt; echo done', 'staged', { input: 'given\n' }),
        'done\n',
      );
      assert.equal(project.read('made.txt'), 'given\n');
    });

    it('confines the real run, which the trial did not foretell', async () => {
      const { status } = await project.run(`if ${IS_REAL}; then rm -r ~/notes; fi`);
      assert.deepEqual([status, project.read('../notes/todo.txt')], [REFUSED, 'Years of notes\n']);
    });

    it('keeps .env from a real run that reads it only then', async () => {
      const { stdout } = await project.run(`if ${IS_REAL}; then echo real; rev .env; fi`);
      assert.match(stdout, /^real/);
      assert.ok(!stdout.includes([...SECRET].reverse().join('')));
    });
  });
});
