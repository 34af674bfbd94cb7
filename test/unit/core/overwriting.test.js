const assert = require('node:assert/strict');
const { overwrites } = require('../../../src/core/overwriting.ts');

const MEGABYTE = 1024 * 1024;
const replaces = (before, after) => overwrites(Buffer.from(before), Buffer.from(after));

describe('overwriting', () => {
  const TEN_WORDS = 'one two three four five six seven eight nine ten';

  it('keeps less than a fifth of the old words', () => {
    assert.equal(replaces(TEN_WORDS, 'one more thing'), true);
    assert.equal(replaces(TEN_WORDS, ''), true);
    assert.equal(replaces(TEN_WORDS, 'two,\none'), false);
  });

  it('compares whole words, in any script', () => {
    assert.equal(replaces('привет мир', 'пока'), true);
    assert.equal(replaces('row_1 row_2', 'row_3 row'), true);
    assert.equal(replaces('a = 1 + 22', 'other'), false);
  });

  it('needs both sides', () => {
    assert.equal(overwrites(undefined, Buffer.from('new')), false);
    assert.equal(overwrites(Buffer.from('old'), undefined), false);
  });

  it('is not judged for binary or large files', () => {
    assert.equal(replaces('old\0', 'new'), false);
    assert.equal(replaces('old'.padEnd(MEGABYTE + 1), 'new'), false);
    assert.equal(replaces('old', 'new'.padEnd(MEGABYTE + 1)), false);
    assert.equal(replaces('old'.padEnd(MEGABYTE), 'new'.padEnd(MEGABYTE)), true);
  });
});
