const assert = require('node:assert/strict');
const {
  hasHazard,
  hazard,
  isStricter,
  isWrite,
  onlyReads,
  strictest,
} = require('../../../src/core/effects.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

const read = { kind: 'file', operation: 'read' };
const create = { kind: 'file', operation: 'create' };
const request = { kind: 'network', host: 'a.test' };

describe('effects', () => {
  it('are writes only if they change a file', () =>
    assertSorts(isWrite, [create], [read, request, hazard('opaque', 'x')]));

  it('only read if every one reads a file', () =>
    assertSorts(
      onlyReads,
      [[], [read, read]],
      [
        [read, create],
        [read, request],
      ],
    ));

  it('are searched for one kind of hazard', () =>
    assertSorts(
      (effects) => hasHazard(effects, 'opaque'),
      [[read, hazard('opaque', 'x')]],
      [[], [read], [hazard('trusted', 'x')]],
    ));

  it('carry advice only if there is some', () => {
    const plain = { kind: 'hazard', hazard: 'opaque', detail: 'It hides.' };
    assert.deepEqual(hazard('opaque', 'It hides.'), plain);
    assert.deepEqual(hazard('opaque', 'It hides.', 'Show it.'), { ...plain, advice: 'Show it.' });
  });

  it('have verdicts in order of strictness', () =>
    assertMaps(
      (a, b) => [isStricter(a, b), strictest(a, b)],
      [
        ['BLOCK', 'QUARANTINE', [true, 'BLOCK']],
        ['QUARANTINE', 'ALLOW', [true, 'QUARANTINE']],
        ['ALLOW', 'BLOCK', [false, 'BLOCK']],
        ['ALLOW', 'ALLOW', [false, 'ALLOW']],
      ],
    ));
});
