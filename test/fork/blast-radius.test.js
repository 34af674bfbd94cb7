const assert = require('node:assert/strict');
const fs = require('node:fs');
const { assertPartial, assertVerdict, shareProject } = require('./support/fork-project');

describe('blast radius', () => {
  let project, untouched;
  shareProject({}, (made) => {
    project = made;
    project.write('../notes/plan.txt', 'plan\n');
    project.write('../notes/old.txt', 'old\n');
    untouched = project.snapshot();
  });
  afterEach('the real files are unchanged', () => assert.equal(project.snapshot(), untouched));
  const paths = (...names) => names.map((name) => project.path(name));
  const contact = (result, protocol) => result.network.find((each) => each.protocol === protocol);

  it('lists created, modified and deleted files, with diffs, through the command line', () => {
    const line = project.script('echo new > src/new.js; echo more >> src/app.js; rm src/util.js');
    const { status, stdout } = project.cli(['measure', '--json', line]);
    const { measurement, diffs, ...result } = JSON.parse(stdout);
    assertVerdict(result, 'ALLOW');
    assert.equal(status, 0);
    assert.deepEqual(
      [measurement.created, measurement.modified, measurement.deleted],
      [paths('src/new.js'), paths('src/app.js'), paths('src/util.js')],
    );
    const changed = ({ label, lines }) => [label, lines.filter((each) => /^[+-]/.test(each))];
    assert.deepEqual(Object.fromEntries(diffs.map(changed)), {
      'src/app.js': ['+more'],
      'src/new.js': ['+new'],
      'src/util.js': ['-util'],
    });
  });

  it('sees modes and links, and not a file that was only touched or opened', async () => {
    const result = await project.measure(
      'chmod +x src/app.js; ln -s app.js src/link.js; touch src/util.js; : >> docs/guide.md',
    );
    assert.deepEqual([result.created, result.modified], [paths('src/link.js'), paths('src/app.js')]);
  });

  it('sees what a remade folder has lost', async () => {
    const result = await project.measure('rm -rf src; mkdir src; echo app > src/app.js');
    assert.deepEqual([result.created, result.modified, result.deleted], [[], [], paths('src/util.js')]);
  });

  it('sees files that the command made unreadable', async () => {
    const result = await project.measure('mkdir shut; echo x > shut/file; chmod 000 shut/file shut');
    assert.deepEqual(result.created, paths('shut/file'));
  });

  it('sees and stops changes in HOME', async () => {
    const result = await project.measure('echo x >> ~/notes/plan.txt; rm ~/notes/old.txt');
    assertVerdict(result, 'BLOCK');
    assert.deepEqual(
      [result.modified, result.deleted],
      [paths('../notes/plan.txt'), paths('../notes/old.txt')],
    );
  });

  for (const folder of ['/etc', '/usr/local', '/var', '']) {
    it(`reports a write in ${folder || '/'}, though the script hides its failure`, async () => {
      const path = `${folder}/firebreak-test-${process.pid}`;
      const result = await project.measure(`echo x 2>/dev/null > ${path}; true`);
      assertVerdict(result, 'QUARANTINE');
      assert.deepEqual(result.attempts, [{ operation: 'create', path }]);
      assert.equal(fs.existsSync(path), false);
    });
  }

  for (const [protocol, port] of Object.entries({ http: 80, https: 443 })) {
    it(`records the host, port and body of an ${protocol} request`, async () => {
      const result = await project.measure(`curl -s -d greeting=hello ${protocol}://api.example.test/in`);
      assert.notEqual(result.verdict, 'ALLOW');
      const { sent, ...where } = contact(result, protocol);
      assert.deepEqual(where, { host: 'api.example.test', port, protocol });
      assert.match(sent, /^POST \/in[^]*greeting=hello/);
    });
  }

  for (const host of ['raw.example.test', '192.0.2.7']) {
    it(`records raw TCP to ${host}`, async () => {
      const result = await project.measure(`echo hello > /dev/tcp/${host}/4444; true`);
      assert.notEqual(result.verdict, 'ALLOW');
      assert.deepEqual([contact(result, 'tcp').host, contact(result, 'tcp').port], [host, 4444]);
    });
  }

  it('records a name that was only looked up', async () => {
    const result = await project.measure('getent hosts lookup.example.test; true');
    assert.notEqual(result.verdict, 'ALLOW');
    assert.equal(contact(result, 'dns').host, 'lookup.example.test');
  });

  it("allows a test's own loopback server", async () => {
    const result = await project.measure(
      `const server = require('http').createServer((_, reply) => reply.end('ok'));
       server.listen(0, '127.0.0.1', async () => {
         const reply = await fetch('http://127.0.0.1:' + server.address().port);
         process.exit((await reply.text()) === 'ok' ? 0 : 1);
       });`,
      { interpreter: 'node' },
    );
    assertVerdict(result, 'ALLOW');
    assert.deepEqual([result.exitCode, result.network], [0, []]);
  });

  it('is partial when a local service is missing from the fork, and never reaches it', async () => {
    const service = await project.listen();
    const { port } = service.address();
    assertPartial(await project.measure(`echo hi > /dev/tcp/127.0.0.1/${port}; true`), RegExp(port));
    assert.equal(service.reached, 0);
  });
});
