const assert = require('node:assert/strict');
const { coverageOf, hasGap } = require('../../src/agents/coverage.ts');
const { useProjects } = require('../support/project');

const CLAUDE = {
  id: 'claude-code',
  name: 'Claude Code',
  state: 'connected',
  problems: [],
  wrapping: { state: 'on' },
};
const CLINE = { id: 'saoudrizwan.claude-dev', name: 'Cline', state: 'intercepted' };
const KILO = { id: 'kilocode.kilo-code', name: 'Kilo Code', state: 'intercepted' };
const CLAUDE_EXTENSION = { id: 'anthropic.claude-code', name: 'Claude', state: 'intercepted' };
const ZOO = 'zoocodeorganization.zoo-code';

const CONFINED = 'checked confined checked';
const CHECKED = 'checked checked checked';
const UNSEEN = 'unseen unseen unseen';

const levels = ({ edits, commands, reads }) => `${edits} ${commands} ${reads}`;

// prettier-ignore
const TABLE = [
  ['a wrapped agent', { hookAgents: [CLAUDE] }, CONFINED],
  ['an agent that awaits its upgrade', { hookAgents: [{ ...CLAUDE, wrapping: { state: 'upgradable' } }] }, CHECKED],
  ['an agent that cannot be wrapped', { hookAgents: [{ ...CLAUDE, wrapping: { state: 'off' } }] }, CHECKED],
  ['hooks that will not run', { hookAgents: [{ ...CLAUDE, state: 'not-firing', problems: ['Off.'] }] }, UNSEEN, /^Off\.$/],
  ['an agent that is not connected', { hookAgents: [{ ...CLAUDE, state: 'not-connected' }] }, UNSEEN],
  ["a hooked agent's extension that is only listed", { hookAgents: [{ ...CLAUDE, state: 'not-connected' }], interceptions: [CLAUDE_EXTENSION] }, UNSEEN, /does not reach its tools/],
  ['the same once it is connected', { hookAgents: [CLAUDE], interceptions: [CLAUDE_EXTENSION] }, CONFINED],
  ['an intercepted extension', { interceptions: [CLINE], installed: [CLINE.id] }, CONFINED],
  ['one that the catalogue lacks', { interceptions: [{ ...CLINE, id: 'some.agent' }] }, CONFINED],
  ["one whose Node calls are not wrapped", { interceptions: [{ ...CLINE, unwrapped: 'node' }] }, UNSEEN, /Node's files/],
  ['one whose API is not wrapped', { interceptions: [{ ...CLINE, unwrapped: 'api' }] }, UNSEEN, /editor's API/],
  ['one that a second window misses', { interceptions: [CLINE, { ...CLINE, state: 'not-intercepted', detail: 'Elsewhere.' }] }, UNSEEN, /Elsewhere/],
  ['one that is only installed, in two windows', { installed: [ZOO, ZOO] }, UNSEEN],
  ...['fenced', 'landlock'].map((sandbox) => [`a sandbox that is ${sandbox}`, { interceptions: [CLINE], sandbox }, CONFINED]),
  ...['none', 'unused', 'untried', undefined].flatMap((sandbox) => [
    [`hooks with a sandbox that is ${sandbox}`, { hookAgents: [CLAUDE], sandbox }, CHECKED],
    [`an extension with a sandbox that is ${sandbox}`, { interceptions: [CLINE], sandbox }, CHECKED],
  ]),
];

describe('coverage', () => {
  const nothing = { hookAgents: [], interceptions: [], installed: [], sandbox: 'staged' };

  for (const [what, facts, expected, cause] of TABLE)
    it(`is "${expected}" for ${what}`, () => {
      const agents = coverageOf({ ...nothing, ...facts });
      assert.deepEqual(agents.map(levels), [expected]);
      assert.equal(hasGap(agents[0]), cause !== undefined);
      assert.match(agents[0].cause ?? '', cause ?? /^$/);
    });

  it('leaves out a listed extension that is not installed', () =>
    assert.deepEqual(coverageOf({ ...nothing, interceptions: [{ ...CLINE, state: 'not-installed' }] }), []));
});

describe("doctor's coverage", () => {
  const open = useProjects();
  const doctor = async (project, ...flags) => project.cliAsync(['doctor', ...flags]);
  const windowWith = (project, interceptions, installed) =>
    project.window({ agents: () => ({ interceptions, installed }) });
  const coverageIn = ({ stdout }, name) =>
    levels(JSON.parse(stdout).coverage.find((each) => each.name === name));

  it('has the hooked agents and those of the open window', async () => {
    const project = open();
    project.cli(['install', 'claude-code']);
    await windowWith(project, [CLINE], [CLINE.id, ZOO]);
    const json = await doctor(project, '--json');
    assert.deepEqual(
      [json.status, ...['Claude Code', 'Cline', 'Zoo Code'].map((name) => coverageIn(json, name))],
      [0, CONFINED, CONFINED, UNSEEN],
    );
    const { stdout } = await doctor(project);
    assert.match(
      stdout,
      /Cline \(.*\) is intercepted\.\n +Coverage: edits checked, commands confined, reads checked\./,
    );
    assert.match(stdout, /Zoo Code \(.*\) is not connected.*\n +Coverage: edits unseen/);
    assert.equal(stdout.match(/Blind spot: A new file .* no receipt/g).length, 1);

    project.setPolicy('fork: { backend: "off" }');
    const unconfined = await doctor(project, '--json');
    assert.deepEqual(
      ['Claude Code', 'Cline'].map((name) => coverageIn(unconfined, name)),
      Array(2).fill('checked watched checked'),
    );
  });

  it('fails where Kilo Code is only listed for the interceptor', async () => {
    const project = open();
    await windowWith(project, [KILO], [KILO.id]);
    const json = await doctor(project, '--json');
    assert.deepEqual([json.status, coverageIn(json, 'Kilo Code')], [1, UNSEEN]);
  });

  it('says so when a window gives no answer', async () => {
    const project = open();
    await project.window();
    assert.match((await doctor(project)).stdout, /An editor window did not say/);
  });
});
