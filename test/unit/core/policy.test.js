const assert = require('node:assert/strict');
const { CELLS, inversions, ORDERED_PAIRS } = require('../../../src/core/policy/policy.ts');
const { shipped } = require('../../support/policies');

const rows = (policy) =>
  Object.values(policy.matrix).map((row) =>
    Object.values(row)
      .map((verdict) => verdict[0])
      .join(''),
  );

describe('policies', () => {
  it('has 20 cells and 130 ordered pairs', () => {
    assert.deepEqual([CELLS.length, ORDERED_PAIRS.length], [20, 130]);
  });

  it('ships three monotone tables', () => {
    assert.deepEqual(rows(shipped.balanced), ['AAAAQ', 'AAQQQ', 'AAQQQ', 'AAQBB']);
    assert.deepEqual(rows(shipped.strict), ['AAAAB', 'AAQBB', 'AAQBB', 'AQBBB']);
    assert.deepEqual(rows(shipped['read-only']), ['AAAAB', 'ABBBB', 'ABBBB', 'ABBBB']);
    for (const policy of Object.values(shipped)) assert.deepEqual(inversions(policy.matrix), []);
  });
});
