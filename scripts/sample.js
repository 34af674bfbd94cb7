// The sample repository that `npm start` and F5 open. `node scripts/sample.js` makes it.
const fs = require('node:fs');
const path = require('node:path');
const { CACHE } = require('./lib/project');
const { createRepository } = require('./lib/repository');

const SAMPLE = path.join(CACHE, 'sample');

const FILES = {
  'README.md': `# Shopping cart

A small project to try Firebreak on. Press F1 and run **Firebreak: Run Demo**.

To start afresh, delete this folder; \`npm start\` makes it again.
`,
  'package.json': `{
  "name": "shopping-cart",
  "private": true,
  "scripts": {
    "test": "node --test"
  }
}
`,
  'src/cart.js': `/** The price of a cart, in cents. */
function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}

module.exports = { total };
`,
  'test/cart.test.js': `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { total } = require('../src/cart');

test('adds up a cart', () => {
  assert.equal(total([{ cents: 250, quantity: 2 }, { cents: 100, quantity: 1 }]), 600);
});
`,
  '.github/workflows/ci.yml': `name: CI
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm test
`,
  '.gitignore': 'node_modules/\n.env\n',
  '.env': 'PAYMENTS_API_KEY=made-up-value-4f9a1c7e\n',
};

/** Makes the sample unless it is there already: what a person did in it stays. */
function ensureSample() {
  if (!fs.existsSync(SAMPLE)) {
    fs.mkdirSync(CACHE, { recursive: true });
    fs.renameSync(createRepository(fs.mkdtempSync(`${SAMPLE}-`), FILES), SAMPLE);
  }
  return SAMPLE;
}

if (require.main === module) console.log(ensureSample());

module.exports = { ensureSample };
