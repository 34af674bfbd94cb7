const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { basename, join } = require('node:path');

/** The extension API's declarations, found by name so that their folder may move. */
function declarationsIn(build) {
  const sources = join(build, 'src');
  const found = readdirSync(sources, { recursive: true }).filter((name) => basename(name) === 'api.d.ts');
  assert.equal(found.length, 1, `There must be one api.d.ts under ${sources}.`);
  return join(sources, found[0]);
}

module.exports = { declarationsIn };
