const assert = require('node:assert/strict');
const fc = require('fast-check');
const { hazard, HAZARDS, isStricter, OPERATIONS, PATH_CLASSES } = require('../../src/core/effects.ts');
const { decide } = require('../../src/core/firewall.ts');
const { CELLS, verdictAt } = require('../../src/core/policy.ts');
const { shipped } = require('../support/policies');

const file = (operation, pathClass, extra) => ({
  kind: 'file',
  operation,
  path: 'a',
  class: pathClass,
  ...extra,
});
const judge = (effects, policy = shipped.balanced, policyFault) =>
  decide(effects, { policy, label: String, policyFault });
const deletes = (count, extra) => Array.from({ length: count }, () => file('delete', 'workspace', extra));
const request = { kind: 'network', host: 'a.test' };

describe('the Effect Firewall', () => {
  it('gives each cell its verdict, under each shipped policy', () => {
    for (const policy of Object.values(shipped)) {
      for (const cell of CELLS)
        assert.equal(judge([file(...cell)], policy).verdict, verdictAt(policy.matrix, cell));
    }
  });

  const CASES = [
    ['BLOCK tamper', [file('modify', 'sensitive', { tampers: true })]],
    ['BLOCK tamper', [hazard('tamper', 'x')]],
    ['BLOCK secret-egress', [{ ...request, carriesSecret: true }]],
    ['BLOCK secret-egress', [file('read', 'protected'), request]],
    ['BLOCK destroys-system', [hazard('destroys-system', 'x')]],
    ['BLOCK unmeasured', [hazard('unmeasured', 'x')]],
    ['BLOCK matrix.delete.outside', [file('modify', 'sensitive'), file('delete', 'outside')]],
    ['QUARANTINE partly-measured', [hazard('partly-measured', 'x')]],
    ['QUARANTINE irreversible', [hazard('irreversible', 'x')]],
    ['QUARANTINE scope', [file('create', 'workspace', { outOfScope: true })]],
    ['QUARANTINE loses-work', [file('delete', 'workspace', { loses: 'uncommitted' })]],
    ['QUARANTINE irrecoverable', [file('modify', 'workspace', { irrecoverable: true })]],
    ['QUARANTINE delete-limit', deletes(21)],
    [
      'ALLOW matrix',
      [
        ...deletes(20),
        ...deletes(9, { renamed: true }),
        ...deletes(9, { directory: true }),
        ...deletes(9, { class: 'scratch' }),
      ],
    ],
  ];
  for (const [expected, effects] of CASES) {
    it(expected, () => assert.equal(`${judge(effects).verdict} ${judge(effects).rule}`, expected));
  }

  it('blocks a partial measurement under strict', () => {
    assert.equal(judge([hazard('partly-measured', 'x')], shipped.strict).verdict, 'BLOCK');
  });

  it('closes for writes, but not for reads, while the policy is broken', () => {
    assert.match(
      judge([file('create', 'scratch')], shipped.balanced, 'p.yaml:3: bad').reason,
      /writes are closed.*p\.yaml:3: bad/,
    );
    assert.equal(judge([hazard('trusted', 'x')], shipped.balanced, 'bad').verdict, 'BLOCK');
    assert.equal(judge([file('read', 'workspace')], shipped.balanced, 'bad').verdict, 'ALLOW');
  });

  it('never loosens when effects are added', () => {
    const flags = fc.record({ outOfScope: fc.boolean(), renamed: fc.boolean(), irrecoverable: fc.boolean() });
    const effect = fc.oneof(
      fc
        .tuple(fc.constantFrom(...OPERATIONS), fc.constantFrom(...PATH_CLASSES), flags)
        .map((parts) => file(...parts)),
      fc.constantFrom(request, ...HAZARDS.map((kind) => hazard(kind, 'x'))),
    );
    const effects = fc.array(effect, { maxLength: 3 });
    fc.assert(
      fc.property(
        effects,
        effects,
        (some, more) => !isStricter(judge(some).verdict, judge([...more, ...some]).verdict),
      ),
      { seed: 2, numRuns: 500 },
    );
  });
});
