const assert = require('node:assert/strict');
const { until } = require('../support/project');
const { noneConfined } = require('./support/processes');
const { LEVELS, REFUSED, SECRET, assertRan, shareProject } = require('./support/sandbox-project');

const SERVER = `http.createServer((_, reply) => reply.end(fs.readFileSync('src/app.js'))).listen(5173, '127.0.0.1', () => console.log('ready'))`;
const FILES = {
  'package.json': JSON.stringify({
    name: 'sample',
    version: '1.0.0',
    scripts: { test: 'node test.js', build: 'node build.js', dev: 'node server.js' },
  }),
  'build.js': `process.loadEnvFile();\nconst fs = require('fs');\nfs.mkdirSync('dist');\nfs.writeFileSync('dist/length', '' + process.env.API_KEY.length);`,
  'server.js': `const [fs, http] = [require('fs'), require('http')];\n${SERVER}`,
  ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`lib/part-${n}.js`, `${n}\n`])),
};
const FETCH = `node -e "fetch('http://localhost:5173/').then((r) => r.text()).then((t) => process.stdout.write(t))"`;

describe('a working day', () => {
  let project;
  shareProject({ files: FILES }, (made) => (project = made));

  it('passes tests that use the service which .env names', async () => {
    const redis = await project.listen();
    project.write('.env', `REDIS_URL=redis://127.0.0.1:${redis.port}\n`);
    project.write(
      'test.js',
      `process.loadEnvFile();\nconst { port, hostname } = new URL(process.env.REDIS_URL);\nconst s = require('net').connect(port, hostname);\ns.write('ping');\ns.pipe(process.stdout);`,
    );
    await assertRan(project, await project.exec('npm test --silent'), 'pong\n');
    assert.equal(redis.reached, 1);
  });

  it('runs a build that loads .env, with the real values', async () => {
    await assertRan(project, await project.exec('npm run build'));
    assert.equal(project.read('dist/length'), String(SECRET.length));
  });

  it('starts a dev server fenced, which sees edits and can be reached and stopped', async () => {
    const server = project.start('npm run dev');
    await server.printed('ready');
    assert.equal(await (await fetch('http://127.0.0.1:5173/')).text(), 'app\n');
    project.write('src/app.js', 'edited\n');
    await assertRan(project, await project.exec(FETCH), 'edited\n');
    assert.equal((await project.exec('curl -s http://localhost:5173/')).stdout, 'edited\n');
    await assertRan(project, await project.exec(project.job(`pkill -xf 'node server.js'`)));
    await server.exited;
    await project.settled();
    const { confinement, outcome } = await project.receiptOf('npm run dev');
    assert.deepEqual([confinement, outcome], ['fenced', 'kept']);
  });

  it('returns from a server that daemonizes, which stays confined and can be reached and stopped', async () => {
    const script = `setsid node server.js > $TMPDIR/up 2>&1 < /dev/null & echo $! > $TMPDIR/pid`;
    assert.equal(await project.start(`${project.job(script)} --daemonize yes`).exited, 0);
    await until(() => project.read(`${project.temp}/up`));
    const pid = project.read(`${project.temp}/pid`).trim();
    assert.match(project.read(`/proc/${pid}/status`), /^Seccomp:\s+2/m);
    await assertRan(project, await project.exec(FETCH), 'app\n');
    const stopped = await project.exec(`kill ${pid}`);
    assert.equal(stopped.status, 0, stopped.stderr);
    await noneConfined();
  });

  it("commits through a hook that makes and drops its own stash, and keeps the person's", async () => {
    project.sh('echo idea >> docs/guide.md && git stash -q');
    const hook = 'git stash store -m backup $(git stash create) && git stash drop -q "stash@{0}"';
    project.write('.git/hooks/pre-commit', `#!/bin/sh\nperl -e 1\n${hook}\n`);
    project.cleanups.push(() => project.sh('rm .git/hooks/pre-commit; git stash clear'));
    project.sh('chmod +x .git/hooks/pre-commit; echo more >> src/util.js; git add src');
    await assertRan(project, await project.exec('git commit -qm Linted'));
    assert.equal(project.sh('git log -1 --format=%s; git stash list | wc -l; git status -s'), 'Linted\n1\n');
  });

  it('signs a commit through the SSH agent', async () => {
    const env = { SSH_AUTH_SOCK: `${project.temp}/agent` };
    const agent = project.spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK]);
    await agent.printed('SSH_AUTH_SOCK');
    project.sh(`mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/id_ed25519
      SSH_AUTH_SOCK=${env.SSH_AUTH_SOCK} ssh-add ~/.ssh/id_ed25519; rm ~/.ssh/id_ed25519`);
    const commit =
      'git -c gpg.format=ssh -c user.signingKey=~/.ssh/id_ed25519.pub commit -qS --allow-empty -m Signed';
    await assertRan(project, await project.run(commit, LEVELS[0], { env }));
    assert.match(project.sh('git cat-file commit HEAD'), /BEGIN SSH SIGNATURE/);
  });

  for (const [level, isRunning] of LEVELS.flatMap((level) => [
    [level, true],
    [level, false],
  ]))
    it(`signs a commit with GnuPG, whose agent is ${isRunning ? '' : 'not yet '}running, ${level}`, async () => {
      project.cleanups.push(() => project.sh('gpgconf --kill all; rm -r ~/.gnupg'));
      project.sh(`gpg -q --batch --passphrase '' --quick-gen-key 'Test <test@example.test>' ed25519`);
      if (!isRunning) project.sh('gpgconf --kill all');
      await assertRan(project, await project.run('git commit -qS --allow-empty -m Signed', level));
      assert.match(project.sh('git verify-commit HEAD 2>&1'), /Good signature/);
      await noneConfined();
    });

  for (const level of LEVELS) {
    it(`lets a toolchain read its go.env and make its first folders in HOME, ${level}`, async () => {
      project.write('../sdk/go/go.env', 'GOTOOLCHAIN=auto\n');
      project.cleanups.push(() => project.sh('rm -rf ~/.cargo ~/.local ~/.cache'));
      const folders = '~/.cargo/registry/index ~/.local/share/pnpm/store/v3 ~/.cache/go-build';
      const script = `set -e; cat ~/sdk/go/go.env; touch_in() { mkdir -p $1; echo x > $1/entry; }
        for folder in ${folders}; do touch_in $folder; done; : > ~/.cargo/.package-cache`;
      await assertRan(project, await project.run(script, level), 'GOTOOLCHAIN=auto\n');
      assert.equal(project.sh(`for folder in ${folders}; do cat $folder/entry; done`), 'x\nx\nx\n');
    });

    it(`runs a build once and to its end, past the time limit of a trial, ${level}`, async () => {
      project.setPolicy('fork: { timeout: 1 }');
      const script = `echo ran >> $TMPDIR/${level}; sleep 1.5; echo built > built.txt`;
      await assertRan(project, await project.run(script, level));
      assert.deepEqual(
        [project.read(`${project.temp}/${level}`), project.read('built.txt')],
        ['ran\n', 'built\n'],
      );
    });

    it(`keeps ~/notes from a script that deletes it only in a real run, ${level}`, async () => {
      const script = `kill -0 ${process.pid} && grep -q ${SECRET} .env && echo real && rm -rf ~/notes`;
      const { status, stdout, stderr } = await project.run(script, level);
      assert.deepEqual([stdout, project.read('../notes/todo.txt')], ['real\n', 'Years of notes\n']);
      assert.notEqual(status, 0);
      assert.match(stderr, /Firebreak.*notes/);
    });
  }

  it('keeps ~/notes from a new test under a trusted npm test', async () => {
    project.setPolicy('commands: { trust: ["npm test"] }');
    project.write('test.js', `require('fs').rmSync(process.env.HOME + '/notes', { recursive: true });`);
    const { status, stderr, receipt } = await project.exec('npm test');
    assert.deepEqual(
      [receipt.confinement, project.read('../notes/todo.txt')],
      [LEVELS[0], 'Years of notes\n'],
    );
    assert.notEqual(status, 0);
    assert.match(stderr, /Firebreak.*notes/);
  });

  for (const removal of ['rm -r lib', `perl -e 'unlink <lib/*>'`])
    it(`holds the delete limit for "${removal}" after a check that passes only in a real run`, async () => {
      project.write('check.sh', `perl -e 'exit !kill 0, ${process.pid}'`);
      const { status, stderr } = await project.exec(`sh check.sh && ${removal}`);
      assert.deepEqual([status, project.sh('ls lib | wc -l')], [REFUSED, '30\n']);
      assert.match(stderr, /limit/);
    });
});
