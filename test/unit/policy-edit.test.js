const assert = require('node:assert/strict');
const { parsePolicyFile } = require('../../src/core/policy-file.ts');
const { lineOf, withEdit } = require('../../src/core/policy-edit.ts');

const withForkOff = (content) => withEdit(content, { keys: ['fork', 'backend'], value: 'off' });
const TRUST = { keys: ['commands', 'trust'], value: "it's café", isItem: true };

const BLOCK = 'fork:\n  backend: off\n';
const CASES = [
  ['', BLOCK],
  ['# café', `# café\n${BLOCK}`],
  ['scope: ["src\\app\\**"]\n', `scope: ["src\\app\\**"]\n${BLOCK}`],
  ['\uFEFFfork:\r\n    timeout: 9\r\n', '\uFEFFfork:\r\n    backend: off\r\n    timeout: 9\r\n'],
  ['fork:\n  backend: "auto" # why\n', 'fork:\n  backend: off # why\n'],
  ['fork:\n  backend: # why\n', 'fork:\n  backend: off # why\n'],
  ['fork: { timeout: 9 }\n', 'fork: { backend: off, timeout: 9 }\n'],
  ['fork: # why\n  # timeout: 9\n', 'fork: { backend: off } # why\n  # timeout: 9\n'],
  ['{ version: 1 }', '{ fork: { backend: off }, version: 1 }'],
];

const ITEMS = [
  ['', "commands:\n  trust: ['it''s café']\n"],
  ['commands: { trust: [a] }', "commands: { trust: ['it''s café', a] }"],
  ['commands: { trust: [] }', "commands: { trust: ['it''s café'] }"],
  ['commands:\n  trust: # why\n  - a\n', "commands:\n  trust: # why\n  - 'it''s café'\n  - a\n"],
  ['commands:\n  block: [a]\n', "commands:\n  trust: ['it''s café']\n  block: [a]\n"],
];

describe('an edit of a policy file', () => {
  for (const [before, after] of ITEMS) {
    it(`adds an item to ${JSON.stringify(before)}`, () =>
      assert.equal(withEdit(Buffer.from(before), TRUST).toString(), after));
  }

  it('shows as one line', () => assert.equal(lineOf(TRUST), "commands: { trust: ['it''s café'] }"));

  for (const [before, after] of CASES) {
    it(`changes nothing else in ${JSON.stringify(before)}`, () => {
      const edited = withForkOff(Buffer.from(before));
      assert.equal(edited.toString(), after);
      assert.equal(parsePolicyFile('policy.yaml', edited).settings.fork.backend, 'off');
    });
  }

  it('keeps UTF-16', () => {
    const edited = withForkOff(Buffer.from('\uFEFFversion: 1\n', 'utf16le'));
    assert.equal(edited.toString('utf16le'), `\uFEFFversion: 1\n${BLOCK}`);
  });

  it('refuses a file that it cannot make sense of', () => {
    assert.equal(withForkOff(Buffer.from('scope: [a\n')), undefined);
  });
});
