const assert = require('node:assert/strict');
const fs = require('node:fs');
const { VSIX } = require('../../scripts/lib/project');

describe('the VSIX', () => {
  it('is under 3 MB', () => {
    const { size } = fs.statSync(VSIX);
    assert.ok(size < 3_000_000, `It is ${size} bytes.`);
  });
});
