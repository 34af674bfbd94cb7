const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { jsonLines, useProjects } = require('../support/project');

describe('receipts', () => {
  const newProject = useProjects();

  async function withThreeReceipts() {
    const project = newProject();
    for (const name of ['a', 'b', 'c']) await project.perform(['write', `src/${name}.js`, name]);
    return { project, ledger: join(project.workspace.stateDir, 'ledger.jsonl') };
  }

  it('are listed oldest first, paged newest first, and shown by the start of an id', async () => {
    const { project } = await withThreeReceipts();
    const log = project.log();
    assert.deepEqual(
      log.map((receipt) => receipt.summary),
      ['Write src/a.js', 'Write src/b.js', 'Write src/c.js'],
    );
    const first = await project.call('receipts', { limit: 2 });
    const second = await project.call('receipts', { limit: 2, before: first.next });
    assert.deepEqual([...first.receipts, ...second.receipts], log.toReversed());
    assert.match(project.cli(['show', log[1].id.slice(0, 8)]).stdout, /create src\/b\.js[^]*\+b/);
    assert.equal(project.cli(['verify']).status, 0);
  });

  const TAMPERING = {
    'an edit': (lines) => lines.with(1, lines[1].replace('"kept"', '"held"')),
    'a gap': (lines) => lines.toSpliced(1, 1),
    'a swap': ([a, b, ...rest]) => [b, a, ...rest],
    truncation: (lines) => lines.toSpliced(2, 1),
    'a cut through the last line': (lines) => [...lines.slice(0, 2), lines[2].slice(0, 40)],
    emptying: () => [],
  };
  for (const [name, tamper] of Object.entries(TAMPERING)) {
    it(`show ${name}, also after a restart and further receipts`, async () => {
      const { project, ledger } = await withThreeReceipts();
      fs.writeFileSync(ledger, tamper(fs.readFileSync(ledger, 'utf8').split('\n')).join('\n'));
      assert.equal(project.cli(['verify']).status, 1);
      await project.killGuard();
      await project.perform(['write', 'src/d.js', 'd']);
      assert.equal(project.cli(['verify']).status, 1);
    });
  }

  it('tell a line torn by a crash from tampering', async () => {
    const { project, ledger } = await withThreeReceipts();
    await project.killGuard();
    fs.appendFileSync(ledger, '{"version":1,"seq":4,"pr');
    await project.perform(['write', 'src/d.js', 'd']);
    assert.match(project.cli(['verify']).stdout, /intact: 4 entries\. A line torn by a crash/);
  });

  it('hold no secret values', async () => {
    const project = newProject({ policy: 'commands: { block: ["*"] }' });
    const token = `ghp_${'a1B2'.repeat(9)}`;
    const secrets = [
      'made-up-value-1234',
      token,
      'from-the-environment',
      'in-a-url',
      'in-a-header',
      'assigned-here',
    ];
    const command = `DB_PASSWORD=assigned-here x ${secrets.slice(0, 3).join(' ')} https://u:in-a-url@a.test -H 'Authorization: Bearer in-a-header'`;
    await project.call('propose', {
      proposal: project.command(command, { env: { MY_TOKEN: 'from-the-environment' } }),
    });
    const ledger = project.read(join(project.workspace.stateDir, 'ledger.jsonl'));
    assert.deepEqual(
      secrets.filter((secret) => ledger.includes(secret)),
      [],
    );
    assert.match(ledger, /DB_PASSWORD=\[redacted\] x/);
  });

  it("keep an agent's text from driving the terminal", async () => {
    const project = newProject();
    await project.perform(['write', 'src/\u001b[2Ja\nb', 'x']);
    assert.match(project.cli(['log']).stdout, /^[^\n]*src\/⟨U\+001B⟩\[2Ja↵b\n$/);
  });

  it('tell the five steps of the demo apart', () => {
    const project = newProject();
    const steps = jsonLines(project.cli(['demo', '--json']).stdout);
    assert.deepEqual(
      steps.map((step) => [
        step.verdict,
        step.outcome,
        Boolean(step.capability),
        Boolean(step.checkpoint),
        Boolean(step.dispatch),
        step.restoredCount,
        step.outputWithheld,
      ]),
      [
        ['ALLOW', 'kept', true, true, true, 0, undefined],
        ['BLOCK', 'prevented', false, false, false, 0, undefined],
        ['QUARANTINE', 'awaiting-review', false, false, false, 0, undefined],
        ['ALLOW', 'restored', true, true, true, 1, true],
        ['ALLOW', 'kept', true, true, true, 0, undefined],
      ],
    );
    assert.deepEqual(fs.readdirSync(project.temp), []);
  });
});
