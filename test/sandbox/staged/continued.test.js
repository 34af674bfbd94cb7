const assert = require('node:assert/strict');
const { until } = require('../../support/project');
const { noneConfined } = require('../support/processes');
const { WORKFLOW, assertRan, shareProject } = require('../support/sandbox-project');

describe('a staged command that runs on', () => {
  let project;
  shareProject({}, (made) => (project = made));

  /** Leaves a process that runs `later` when the returned function is called, and then stays. */
  async function leave(later) {
    const go = `${project.temp}/go${project.jobs}`;
    const line = project.job(`echo first > first.txt
      (until [ -e ${go} ]; do sleep 0.05; done; ${later}; echo done > ${go}; sleep 600) > /dev/null 2>&1 &`);
    assert.equal(await project.start(line).exited, 0);
    assert.deepEqual(
      [(await project.receiptOf(line)).confinement, project.read('first.txt')],
      ['staged', 'first\n'],
    );
    return () => (project.write(go, ''), go);
  }

  it('has its later changes landed, with receipts of their own', async () => {
    (await leave('echo later > later.txt'))();
    const { kept, detail } = await until(async () =>
      (await project.receipts()).find(({ kept }) => kept.includes(project.path('later.txt'))),
    );
    assert.deepEqual([project.read('later.txt'), kept.length], ['later\n', 1]);
    assert.match(detail, /in the background/);
  });

  it('has them landed before the next action', async () => {
    const go = (await leave('echo later > later.txt'))();
    await until(() => project.read(go));
    assert.equal((await project.exec('cat later.txt')).stdout, 'later\n');
  });

  it("does not write its earlier change over a person's later one", async () => {
    const release = await leave('echo later > later.txt');
    project.write('first.txt', 'theirs\n');
    release();
    await until(() => project.read('later.txt'));
    assert.equal(project.read('first.txt'), 'theirs\n');
  });

  it('is ended by a change that is blocked', async () => {
    (await leave('rm -r ~/notes'))();
    await project.settled();
    assert.deepEqual(
      [(await project.receipts())[0].verdict, project.read('../notes/todo.txt')],
      ['BLOCK', 'Years of notes\n'],
    );
  });

  it('is ended by a change that needs review, which can still be approved', async () => {
    (await leave(`echo later > ${WORKFLOW}`))();
    await project.settled();
    assert.equal(project.read(WORKFLOW), 'name: ci\n');
    await project.asPerson('approve', { id: (await project.card()).id });
    assert.equal(project.read(WORKFLOW), 'later\n');
  });

  it('is landed when it turns out to be a server, sees later edits, and is fenced next time', async () => {
    const line = project.job(`echo up > up.txt; exec node -e 'http.createServer((_, reply) =>
      reply.end(fs.readFileSync("src/app.js"))).listen(5174, () => console.log("ready")); process.stdin.on("end", process.exit).resume()'`);
    const server = project.start(line);
    await until(() => project.read('up.txt'));
    assert.equal(await (await fetch('http://127.0.0.1:5174/')).text(), 'app\n');
    await assertRan(project, await project.exec(project.job('echo edited > src/app.js')));
    assert.equal((await project.exec('curl -s http://localhost:5174/')).stdout, 'edited\n');
    server.child.stdin.end();
    assert.equal((await server.ended).status, 0);
    await noneConfined();
    assert.equal((await project.receiptOf(line)).confinement, 'staged');
    assert.equal((await project.exec(line)).receipt.confinement, 'fenced');
  });
});
