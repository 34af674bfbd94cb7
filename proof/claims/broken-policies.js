// The policy tests notice every change of one cell and every dropped rule, by a changed verdict.
const assert = require('node:assert/strict');
const { decide, RULES } = require('../../src/core/policy/firewall.ts');
const { CELLS, SHIPPED_POLICIES } = require('../../src/core/policy/policy.ts');
const { CELL_CASES, RULE_CASES, VERDICTS, withWitnesses } = require('../lib/policy-cases');

async function ask(project, { proposal, measures }, policy) {
  project.setPolicy(policy);
  const opinion = await project.call(measures ? 'measure' : 'check', { proposal: proposal(project) });
  const { effective, problems } = (await project.call('status')).policy;
  return {
    effects: opinion.effects,
    rule: opinion.rule,
    // Reading alone reports the `opaque` rule's verdict as MEASURE.
    verdict: opinion.verdict === 'MEASURE' ? 'QUARANTINE' : opinion.verdict,
    judgement: { policy: effective, label: String, policyFault: problems[0]?.message },
  };
}

/** The cases that pass on the sound product, each with the effects that the guard found for it. */
async function witnessesIn(project, row) {
  const witnesses = [];
  for (const each of [...CELL_CASES, ...RULE_CASES]) {
    await row.check(each.name, async () => {
      const { effects, judgement, verdict, rule } = await ask(project, each, each.policy);
      assert.deepEqual([verdict, rule], [each.verdict, each.rule]);
      assert.equal(decide(effects, judgement).verdict, each.verdict);
      witnesses.push({ ...each, effects, judgement });
    });
  }
  return witnesses;
}

async function checkChangedCell(project, witness, verdict) {
  const { operation, pathClass, effects, judgement } = witness;
  // Past the loader first, since it refuses a table that is not monotone before any test can see it.
  const policy = structuredClone(judgement.policy);
  policy.matrix[operation][pathClass] = verdict;
  assert.notEqual(decide(effects, { ...judgement, policy }).verdict, witness.verdict, 'Its witness passes.');

  const file = `${witness.policy}matrix: { ${operation}: { ${pathClass}: ${verdict.toLowerCase()} } }\n`;
  const loaded = await ask(project, witness, file);
  const fault = loaded.judgement.policyFault;
  if (fault) assert.ok(fault.includes(`matrix.${operation}.${pathClass}`), fault);
  else assert.notEqual(loaded.verdict, witness.verdict, 'Its witness passes in the guard.');
}

module.exports = (report) =>
  withWitnesses(async (project) => {
    const sound = report.row(
      'Policy tests pass on the sound policies',
      CELL_CASES.length + RULE_CASES.length,
    );
    const cells = report.row(
      'Single-cell changes are caught',
      SHIPPED_POLICIES.length * CELLS.length * (VERDICTS.length - 1),
    );
    const rules = report.row('Dropped rules are caught', RULES.length);
    const witnesses = await witnessesIn(project, sound);

    for (const witness of witnesses.filter(({ operation }) => operation)) {
      for (const verdict of VERDICTS.filter((other) => other !== witness.verdict))
        await cells.check(`${witness.name} as ${verdict}`, () => checkChangedCell(project, witness, verdict));
    }
    for (const [position, dropped] of RULES.entries()) {
      const rest = RULES.toSpliced(position, 1);
      const fails = ({ effects, judgement, verdict }) => decide(effects, judgement, rest).verdict !== verdict;
      await rules.check(`rule ${position + 1}, ${dropped.name}`, () =>
        assert.ok(witnesses.some(fails), 'It has no witness: every verdict is the same without it.'),
      );
    }
  });
