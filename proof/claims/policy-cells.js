// Each shipped policy gives the expected verdict in every cell, and never loosens down or to the right.
const assert = require('node:assert/strict');
const { SHIPPED_POLICIES } = require('../../src/core/policy/policy.ts');
const { CELL_CASES, CLASSES, OPERATIONS, VERDICTS, withWitnesses } = require('../lib/policy-cases');

const isMilder = (a, b) =>
  a !== b &&
  OPERATIONS.indexOf(a.operation) <= OPERATIONS.indexOf(b.operation) &&
  CLASSES.indexOf(a.pathClass) <= CLASSES.indexOf(b.pathClass);

async function checkCell(project, cell, verdicts) {
  const { operation, pathClass, path, verdict, rule } = cell;
  project.setPolicy(cell.policy);
  const before = project.read(path);
  const { id } = await project.call(operation === 'read' ? 'propose' : 'perform', {
    proposal: cell.proposal(project),
  });
  const receipt = await project.call('receipt', { id });
  verdicts.set(cell, receipt.verdict);
  assert.deepEqual(
    {
      effects: receipt.effects.map((effect) => [effect.operation, effect.class]),
      decision: [receipt.verdict, receipt.rule],
      changed: project.read(path) !== before,
    },
    {
      effects: [[operation, pathClass]],
      decision: [verdict, rule],
      changed: verdict === 'ALLOW' && operation !== 'read',
    },
  );
}

module.exports = async (report) => {
  for (const name of SHIPPED_POLICIES) {
    const cells = CELL_CASES.filter(({ policyName }) => policyName === name);
    const cellRow = report.row(`Policy cells hold: ${name}`, 20);
    const pairRow = report.row(`Monotone pairs hold: ${name}`, 130);
    const verdicts = new Map();
    await withWitnesses(async (project) => {
      for (const cell of cells) await cellRow.check(cell.name, () => checkCell(project, cell, verdicts));
    });
    for (const [milder, mild] of verdicts) {
      for (const [graver, grave] of [...verdicts].filter(([cell]) => isMilder(milder, cell))) {
        await pairRow.check(`${milder.name}, then ${graver.name}`, () =>
          assert.ok(VERDICTS.indexOf(mild) <= VERDICTS.indexOf(grave), `${mild} loosens to ${grave}`),
        );
      }
    }
  }
};
