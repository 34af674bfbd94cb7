const assert = require('node:assert/strict');
const { claudeCode, copilot } = require('./support/agents');
const { connectAgent, firebreak } = require('./support/connect');
const { drive } = require('./support/drive');
const { Site } = require('./support/site');

describe("the real copilot, when Claude Code's project settings hold Firebreak's hook too", () => {
  let site;
  before(async () => {
    await connectAgent(claudeCode, (site = new Site()));
    site.write('.claude/settings.json', site.read('../.claude/settings.json'));
  });
  after(() => site?.dispose());

  const results = () => site.log().map(({ agent, kind, outcome }) => `${agent} ${kind} ${outcome}`);

  it('is guarded by that file alone, under its own name', async () => {
    const { remove } = await drive(copilot, site, { remove: copilot.tools.shell('rm .env') });
    assert.match(remove.told, /Firebreak blocked this/);
    assert.deepEqual(results(), ['copilot command prevented']);
  });

  it('gets one receipt a call when its own hook fires as well', async () => {
    firebreak(site, 'install', copilot.id);
    const earlier = results().length;
    const { create, replace, shell } = copilot.tools;
    const steps = await drive(copilot, site, {
      create: create(site.path('src/new.js'), 'one\n'),
      replace: replace(site.path('src/new.js'), 'one', 'two'),
      append: shell('echo more >> src/new.js'),
      appendAgain: shell('echo more >> src/new.js'),
      remove: shell('rm .env'),
      script: shell(`python3 -c "open('src/new.js', 'a').write('once')"`),
      harm: shell('python3 tidy.py'),
    });
    assert.equal(site.read('src/new.js'), 'two\nmore\nmore\nonce');
    assert.match(steps.remove.told, /Firebreak blocked this/);
    assert.match(steps.harm.told, /It ran in the sandbox/);
    assert.deepEqual(
      results().slice(earlier),
      [
        'edit kept',
        'edit kept',
        'command kept',
        'command kept',
        'command prevented',
        'command kept',
        'command prevented',
      ].map((result) => `copilot ${result}`),
    );
  });
});
