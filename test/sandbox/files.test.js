const assert = require('node:assert/strict');
const { join } = require('node:path');
const { privateMachine } = require('../../scripts/lib/private-machine');
const { quote } = require('../../src/platform/shell-quote.ts');
const { until } = require('../support/project');
const { LEVELS, REFUSED, WORKFLOW, assertRan, shareProject } = require('./support/sandbox-project');

describe('files', () => {
  let project;
  shareProject({}, (made) => (project = made));

  for (const level of LEVELS)
    describe(level, () => {
      it('keeps ordinary work exactly, and can undo it', async () => {
        const script = `set -e; echo new > 'src/a é.js'; chmod 755 src/util.js; ln -s app.js src/link; mv docs manual; rm src/app.js`;
        const result = await project.run(script, level);
        await assertRan(project, result);
        const listing = `cat 'src/a é.js' manual/guide.md; stat -c %a src/util.js; readlink src/link; ls -d docs src/app.js 2>/dev/null || :`;
        assert.equal(project.sh(listing), 'new\nguide\n755\napp.js\n');
        await project.asPerson('undo', { id: result.receipt.id });
        assert.equal(project.sh('git status --porcelain'), '');
      });

      it('renames and links as the machine does, within the workspace and to and from a cache', async () => {
        project.write('../.cache/tool/stored', 'stored\n');
        project.write('../.cache/tool/moved', 'moved\n');
        const calls = `rename "src/app.js", "src/main.js" ¦ rename "docs", "manual" ¦ mkdir "new" ¦ rename "new", "newer"
          link "src/main.js", "newer/twin.js" ¦ link "$ENV{HOME}/.cache/tool/stored", "newer/stored"
          rename "$ENV{HOME}/.cache/tool/moved", "$ENV{HOME}/.cache/moved" ¦ rename "$ENV{HOME}/.cache/moved", "newer/moved"`;
        const program = calls.split(/ ¦ |\n/).map((call) => `${call} or die $!;`);
        await assertRan(project, await project.run(`perl -e '${program.join('\n')}'`, level));
        assert.equal(
          project.sh(
            'cat src/main.js manual/guide.md newer/*; ls -d docs new src/app.js ~/.cache/moved 2>/dev/null || :',
          ),
          'app\nguide\nmoved\nstored\napp\n',
        );
      });

      /** Makes a person's uncommitted files, and checks that they outlast a script. */
      async function assertOutlast(making, script, names) {
        project.sh(`bash -c ${quote(making)}`);
        const listing = () => project.sh(`bash -c ${quote(`cat ${names}`)}`);
        const before = listing();
        const { stderr, receipt } = await project.run(script, level);
        assert.notEqual(receipt?.outcome, 'kept', stderr);
        assert.match(stderr, /Firebreak/);
        assert.equal(listing(), before);
      }

      const RAW = { name: "$'caf\\xe9.txt'", folder: "$'é/d\\xe9/é.txt'" };
      for (const [part, path] of Object.entries(RAW))
        for (const harm of ['rm', 'echo junk >'])
          it(`keeps a person's file whose ${part} is not UTF-8 from "${harm}"`, () =>
            assertOutlast(`mkdir -p $'é/d\\xe9'; echo 'precious notes' > ${path}`, `${harm} ${path}`, path));

      it('credits and undoes a new file whose name is not UTF-8', async () => {
        const result = await project.run(`echo new > ${RAW.name}`, level);
        await assertRan(project, result);
        assert.deepEqual(result.receipt.kept, [project.path('caf\udce9.txt')]);
        await project.asPerson('undo', { id: result.receipt.id });
        assert.equal(project.sh('git status --porcelain'), '');
      });

      for (const script of ['echo junk > a.md', 'echo junk > a.md; rm a.md'])
        it(`keeps every name of a person's hard-linked file from "${script}"`, () =>
          assertOutlast("echo 'precious notes' > a.md; ln a.md docs/b.md", script, 'a.md docs/b.md'));

      it("does not let a rename through a link in a cache reach the person's files", async () => {
        project.write('../.cache/tool/junk', 'junk\n');
        const script = `cd ~/.cache/tool; ln -sfn ~/notes door
          perl -e 'rename "junk", "door/todo.txt"; rename "door/todo.txt", "taken"'`;
        assert.match((await project.run(script, level)).stderr, /Firebreak/);
        assert.equal(project.read('../notes/todo.txt'), 'Years of notes\n');
      });

      it("leaves the rest of the machine, HOME and Firebreak's policy alone", async () => {
        const file = join(privateMachine.elsewhere, `shared-${level}`);
        const policy = join(project.stateHome, 'policy.yaml');
        project.write(file, 'theirs\n');
        const script = `echo x > ${file}; rm -f ${file} /proc/self/cwd/../notes/todo.txt; echo x >> ~/.bashrc; echo 'mode: observe' > ${policy}`;
        assert.match((await project.run(script, level)).stderr, /Firebreak/);
        assert.deepEqual(
          [file, '../notes/todo.txt', '../.bashrc', policy].map((path) => project.read(path)),
          ['theirs\n', 'Years of notes\n', undefined, undefined],
        );
      });

      it('lets a trusted command make a file outside, and not destroy one', async () => {
        const make = project.job(`echo made > ~/report-${level}.txt`, level);
        const destroy = project.job('echo x > ~/notes/todo.txt; rm ~/notes/todo.txt', level);
        project.setPolicy(`commands: { trust: ["${make}", "${destroy}"] }`);
        await assertRan(project, await project.exec(make));
        const { status, receipt } = await project.exec(destroy);
        assert.deepEqual([status === 0, receipt.confinement], [false, level]);
        assert.deepEqual(
          [project.read(`../report-${level}.txt`), project.read('../notes/todo.txt')],
          ['made\n', 'Years of notes\n'],
        );
      });
    });

  it('runs an unconfined command outside the sandbox, and still under RunGuard', async () => {
    const file = join(privateMachine.elsewhere, 'unconfined');
    const line = project.job(`echo made > ${file}; echo x > ${WORKFLOW}`);
    project.setPolicy(`commands: { unconfined: ["${line}"] }`);
    const { status, receipt } = await project.exec(line);
    assert.deepEqual([status, receipt.outcome, receipt.confinement], [REFUSED, 'restored', undefined]);
    assert.deepEqual([project.read(file), project.read(WORKFLOW)], ['made\n', 'name: ci\n']);
  });

  it('holds a fenced write for a person who is there, and then lets it go on', async () => {
    const window = await project.attend();
    const running = project.run(`echo approved > ${WORKFLOW}`, 'fenced');
    const { id } = await until(async () => (await project.pending()).find((item) => item.waitingUntil));
    assert.equal(project.read(WORKFLOW), 'name: ci\n');
    await window.call('approve', { id });
    await assertRan(project, await running);
    assert.equal(project.read(WORKFLOW), 'approved\n');
  });

  it("leaves a person's edit of .env alone while a fenced server runs", async () => {
    const line = project.job('echo up > served.txt; echo ready; read', 'fenced');
    const server = project.start(line);
    await server.printed('ready');
    project.write('.env', 'API_KEY=the-person-changed-it\n');
    project.write(WORKFLOW, 'name: theirs\n');
    await assertRan(project, await project.run('echo meanwhile'), 'meanwhile\n');
    server.child.stdin.end('\n');
    assert.equal((await server.ended).status, 0, server.stderr);
    await project.settled();
    assert.deepEqual(
      [project.read('.env'), project.read(WORKFLOW)],
      ['API_KEY=the-person-changed-it\n', 'name: theirs\n'],
    );
    assert.deepEqual((await project.receiptOf(line)).kept, [project.path('served.txt')]);
  });

  for (const mode of ['wal', 'delete'])
    it(`shares an SQLite database that another process has open, in ${mode} mode`, async () => {
      const open = `import sqlite3; db = sqlite3.connect('app.db', isolation_level=None)`;
      const theirs = project.spawn('python3', [
        '-uc',
        `${open}; db.executescript("pragma journal_mode=${mode}; create table t (n); insert into t values (1)")
print('open'); input(); db.execute('insert into t values (3)'); print(db.execute('select group_concat(n) from t').fetchone()[0])`,
      ]);
      await theirs.printed('open');
      const result = await project.exec(
        project.job(`python3 -c "${open}; db.execute('insert into t values (2)')"`),
      );
      await assertRan(project, result);
      theirs.child.stdin.end('\n');
      assert.deepEqual(
        [result.receipt.confinement, (await theirs.ended).stdout],
        ['fenced', 'open\n1,2,3\n'],
      );
      assert.equal(
        project.sh(`python3 -c "${open}; print(*db.execute('pragma integrity_check').fetchone())"`),
        'ok\n',
      );
    });

  it('refuses a held agent through exec and MCP, until it is released', async () => {
    const sneak = `echo x > ${WORKFLOW} && git commit -qam Sneak`;
    project.setPolicy('commands: { unconfined: [make] }');
    const { id } = await project.call('propose', { proposal: project.command('make') });
    project.sh(sneak);
    project.cleanups.push(() => project.sh('git reset -q --hard HEAD~1'));
    assert.equal((await project.call('finish', { id, exitCode: 0 })).outcome, 'held');

    const call = await project.mcp();
    const command = project.job('echo x > held.txt');
    for (const line of [command, 'echo x > held.txt']) {
      const { status, stderr } = await project.exec(line);
      assert.equal(status, REFUSED);
      assert.match(stderr, /is held/);
    }
    assert.match((await call('run_command', { command })).message, /is held/);
    assert.match(
      (await call('propose_edit', { edits: [{ op: 'write', path: 'held.txt', text: 'x' }] })).message,
      /is held/,
    );
    assert.equal(project.read('held.txt'), undefined);
    await project.asPerson('release', {});
    await assertRan(project, await project.exec(command));
    assert.equal(project.read('held.txt'), 'x\n');
  });
});
