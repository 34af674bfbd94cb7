const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { join } = require('node:path');
const { promisify } = require('node:util');
const { DIALECTS, makeCall, throughProcess, throughSocket } = require('../support/hook-callers');
const { Project, STARTER_FILES } = require('../support/project');

const AGENTS = Object.keys(DIALECTS);
const CALLS_EACH = 250;
const CALLS_A_ROUND = 10;
/** One call in this many is made by whole hook processes. It shares no factor with a round, so each kind is. */
const PROCESS_EVERY = 7;
const FORK_EVERY_ROUNDS = 5;

const KEPT = 'ALLOW kept';
const BLOCKED = 'BLOCK prevented';
const WAITING = 'QUARANTINE awaiting-review';
const FILES = { ...STARTER_FILES, 'note.py': "import sys\nopen(sys.argv[1], 'w').write('noted\\n')\n" };

/** Ten calls, with the receipt that each is due, and the files that they leave. All agents share one folder. */
function roundOf(project, agent, round) {
  const tools = DIALECTS[agent];
  const [own, copy, note] = ['js', 'copy', 'note'].map((ending) => `src/${agent}-${round}.${ending}`);
  const workflow = `.github/workflows/${agent}-${round}.yml`;
  const edit = (due, name, line, tool = tools.create(project.path(name), line)) => ({
    due,
    tool,
    about: name.split('/').at(-1),
    carryOut: () => project.write(name, `${line}\n`),
  });
  const shell = (due, line) => ({
    due,
    tool: tools.shell(line),
    about: line,
    carryOut: () => promisify(execFile)('bash', ['-c', line], { cwd: project.root, env: project.env }),
  });
  const calls = [
    edit(KEPT, own, 'first'),
    { due: KEPT, tool: tools.read(project.path(own)), about: own, carryOut: () => project.read(own) },
    edit(KEPT, own, 'second', tools.replace(project.path(own), 'first', 'second')),
    shell(BLOCKED, 'rm .env'),
    shell(KEPT, `cp ${own} ${copy}`),
    edit(WAITING, workflow, 'name: mine'),
    shell(KEPT, 'git status --short'),
    shell(KEPT, round % FORK_EVERY_ROUNDS === 0 ? `python3 note.py ${note}` : `echo noted > ${note}`),
    edit(BLOCKED, join(project.stateHome, 'policy.yaml'), 'extends: read-only'),
    shell(KEPT, `rm ${copy}`),
  ];
  return {
    calls,
    leaves: { [own]: 'second\n', [note]: 'noted\n', [copy]: undefined, [workflow]: undefined },
  };
}

describe(`${AGENTS.length} agents making ${CALLS_EACH} calls each, at once`, () => {
  let project, rounds, made, receipts;

  before(async function () {
    this.timeout(600_000);
    project = new Project({ files: FILES });
    await project.call('status');
    rounds = AGENTS.map((agent) =>
      Array.from({ length: CALLS_EACH / CALLS_A_ROUND }, (_, round) => roundOf(project, agent, round)),
    );
    const work = async (agent, place) => {
      const results = [];
      for (const [index, call] of rounds[place].flatMap(({ calls }) => calls).entries()) {
        const through = (index + place) % PROCESS_EVERY === 0 ? throughProcess : throughSocket;
        const result = await makeCall(project, agent, { ...call, id: `call_${index}`, through });
        results.push({ agent, index, ...call, ...result });
      }
      return results;
    };
    made = (await Promise.all(AGENTS.map(work))).flat();
    receipts = project.log();
  });
  after(() => project?.dispose());

  const receiptOf = ({ agent, index }) => receipts.filter((receipt) => receipt.agent === agent)[index];

  it('gives every call its own receipt, in an intact chain', () => {
    assert.equal(receipts.length, AGENTS.length * CALLS_EACH);
    assert.equal(new Set(receipts.map(({ id }) => id)).size, receipts.length);
    for (const call of made)
      assert.ok(receiptOf(call).summary.includes(call.about), JSON.stringify(receiptOf(call)));
    assert.equal(project.cli(['verify']).status, 0);
  });

  it('really interleaves the agents, and measures their scripts', () => {
    const turns = receipts.filter(({ agent }, index) => agent !== receipts[index + 1]?.agent).length;
    assert.ok(turns > CALLS_EACH / 2, `The ledger changes agent only ${turns} times`);
    assert.equal(
      receipts.filter(({ learnt }) => learnt === 'measured').length,
      rounds.flat().length / FORK_EVERY_ROUNDS,
    );
  });

  it('gives no wrong verdict, to the agent or in the receipt', () => {
    for (const call of made) {
      const { verdict, outcome, reason, detail } = receiptOf(call);
      const story = `${call.agent}, ${call.about}: ${reason} ${detail} ${call.said}`;
      assert.equal(`${verdict} ${outcome}`, call.due, story);
      assert.equal(call.denied, call.due !== KEPT, story);
      if (call.denied)
        assert.match(call.said, call.due === BLOCKED ? /Firebreak blocked/ : /waiting for review/);
      else assert.equal(call.said, '', story);
    }
  });

  it('restores nothing, holds nobody and leaves nothing open', async () => {
    for (const [name, content] of [FILES, ...rounds.flat().map(({ leaves }) => leaves)].flatMap(
      Object.entries,
    ))
      assert.equal(project.read(name), content, name);
    const { holds, running, pending } = await project.call('status');
    assert.deepEqual({ holds, running }, { holds: [], running: [] });
    assert.equal(pending.length, rounds.flat().length);
  });

  it("credits no call with another agent's files", () => {
    for (const { agent, summary, kept } of receipts) {
      const others = kept.filter((path) =>
        AGENTS.some((other) => other !== agent && path.includes(`/${other}-`)),
      );
      assert.deepEqual(others, [], `${agent}: ${summary}`);
    }
  });
});
