const assert = require('node:assert/strict');
const { HEALTH_WORDS } = require('../../../src/protocol/panel/agent-health.ts');

describe("an agent's health", () => {
  it('never reads as connected while its hooks do not fire', () =>
    assert.deepEqual(
      ['connected', 'not-connected', 'not-firing'].map((state) => HEALTH_WORDS[state]),
      ['connected', 'not connected', 'set up, but not guarded'],
    ));
});
