const assert = require('node:assert/strict');
const { disarms, isArmed, MAX_SETTINGS_LENGTH } = require('../../src/core/off-switches.ts');

const settings = (command) =>
  JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command, timeout: 9 }] }] } });
const OURS = settings('firebreak hook codex');

describe('off switches', () => {
  it("knows Firebreak's entries however the launcher is quoted", () => {
    for (const launcher of ['firebreak', "'/a b/firebreak'", '& "C:\\a b\\firebreak.cmd"'])
      assert.ok(isArmed('json', settings(`${launcher} hook codex PreToolUse`)), launcher);
    assert.ok(!isArmed('json', settings('echo firebreak hooks')));
  });

  it('ignores layout and the order of keys', () => {
    const turned =
      '{ "hooks": { "PreToolUse": [{ "hooks": [{ "timeout": 9, "command": "firebreak hook codex" }] }] } }';
    assert.ok(!disarms('json', OURS, turned));
  });

  it('is not fooled by entries that an agent would not load', () => {
    for (const after of [`{"__proto__":${OURS}}`, `{"old":${OURS}}`, `[${OURS}]`, `{} // ${OURS}`])
      assert.ok(disarms('commented', OURS, after), after);
  });

  it('lets a switch that the person set stay, or go', () => {
    assert.ok(!disarms('json', '{"disableAllHooks":true}', '{"disableAllHooks":true,"model":"a"}'));
    assert.ok(!disarms('json', '{"disableAllHooks":true}', '{}'));
  });

  it('refuses a text that is too long or too deep to read', () => {
    assert.ok(disarms('json', '{}', `{}${' '.repeat(MAX_SETTINGS_LENGTH)}`));
    assert.ok(disarms('json', '{}', '{"a":'.repeat(200_000)));
  });
});
