const assert = require('node:assert/strict');
const {
  disarms,
  isArmed,
  MAX_SETTINGS_LENGTH,
  namesSwitch,
} = require('../../../src/core/agents/off-switches.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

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

  const switchesOff = (format) => (text) => disarms(format, undefined, text);
  const json = (...documents) => documents.map((document) => JSON.stringify(document));

  it("knows each agent's switches in JSON", () =>
    assertSorts(
      switchesOff('json'),
      json(
        { disableAllHooks: true },
        { allowManagedHooksOnly: 1 },
        { hooksConfig: { enabled: false } },
        { hooks: { enabled: 'no' } },
        { hooks: { enabled: {} } },
        { tools: { enableHooks: false } },
        { hooksConfig: { disabled: ['lint', 'Firebreak-before'] } },
        { hooks: { disabled: ['$NAME'] } },
      ),
      json(
        { disableAllHooks: false },
        { disableAllHooks: [] },
        { disableAllHooks: {} },
        { disableAllHooks: null },
        { old: { disableAllHooks: true } },
        { disableAllHooksNote: true },
        { hooksConfig: { enabled: true } },
        { hooksConfig: { disabled: ['lint'] } },
        { hooks: { enabledAt: 1 } },
        { git: { hooks: { enabled: false, disabled: ['$A'] } } },
        { hooks: { disabledBy: '$USER' } },
        { old: { tools: { enableHooks: false } } },
        { tools: { enableHooksLog: false } },
        null,
        [],
      ),
    ));

  it("knows Codex's switches, even in TOML that it cannot parse", () =>
    assertSorts(
      switchesOff('toml'),
      [
        '[features]\nhooks = false',
        '\ufefffeatures.codex_hooks = 0',
        '[profiles.work.features]\nhooks = false',
        'allow_managed_hooks_only = true',
        '[hooks.state.a]\nenabled = true',
        '[features\n"hooks" = false',
      ],
      [
        'features.hooks = true',
        'features.hooks_log = false',
        'old.features.hooks = false',
        'model = "a"',
        '[model',
        'a = "disableAllHooks"',
      ],
    ));

  it("knows the editor's switches, in settings and in a workspace file", () =>
    assertSorts(
      switchesOff('editor'),
      json(
        { 'chat.useHooks': false },
        { settings: { 'chat.useClaudeHooks': false } },
        { 'chat.hookFilesLocations': {} },
        { 'chat.hookFilesLocations': { '.github/hooks': false } },
        { 'firebreak.guardedExtensions': [] },
        { 'extensions.allowed': { '*': false } },
        { 'extensions.allowed': { 'Firebreak.firebreak': ['0.0.1'] } },
      ),
      json(
        { 'chat.useHooks': true },
        { 'chat.useHooksLog': false },
        { 'my.chat.useHooks': false },
        { 'chat.settings.useHooks': false },
        { 'chat.hookFilesLocationsNote': 1 },
        { 'my.chat.hookFilesLocations': 1 },
        { 'firebreak.guardedExtensions': ['a.b'] },
        { 'firebreak.guardedExtensionsNote': 1 },
        { 'my.firebreak.guardedExtensions': 1 },
        { 'extensions.allowed': { '*': true, other: false } },
        { 'my.extensions.allowed': { '*': false } },
      ),
    ));

  it('looks under "settings" only in an editor\'s file', () =>
    assert.ok(!switchesOff('json')('{"settings":{"disableAllHooks":true}}')));

  it("knows the variables that move Firebreak's state or an agent's settings", () => {
    assertSorts(
      (name) => switchesOff('json')(JSON.stringify({ env: { [name]: '/x' } })),
      `FIREBREAK_HOME FIREBREAK_NODE_OPTIONS CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CLAUDE_CODE_SHELL_PREFIX CODEX_HOME
       COPILOT_HOME GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH HOME USERPROFILE`,
      'JAVA_HOME HOMEPAGE DEBUG',
    );
    assertSorts(
      switchesOff('editor'),
      json(
        { 'terminal.integrated.env.linux': { HOME: '/x' } },
        { 'a.environmentVariables': [{ name: 'HOME' }] },
      ),
      json({ 'a.environmentVariables': [{ name: 'DEBUG', value: 'HOME' }] }, { dotenv: { HOME: '/x' } }),
    );
    assert.ok(switchesOff('toml')('[shell_environment_policy.set]\nCODEX_HOME = "/x"'));
  });

  it("knows them in a shell's start-up file, line by line", () => {
    assertSorts(
      switchesOff('startup'),
      ['# mine\nexport FIREBREAK_HOME=/x', 'set -x CODEX_HOME /x'],
      ['# export CODEX_HOME=/x', 'MY_CODEX_HOME=/x', 'alias ll="ls -l"'],
    );
    assert.ok(!disarms('startup', 'CODEX_HOME=/x\n', 'CODEX_HOME=/x\nalias ll="ls -l"\n'));
  });

  it('lets guarded extensions be added, but not dropped', () => {
    const guarding = (ids, theme = 'dark') => JSON.stringify({ 'firebreak.guardedExtensions': ids, theme });
    assertSorts(
      (after) => disarms('editor', guarding(['a.a', 'b.b']), after),
      [guarding(['a.a']), '{}', undefined],
      [guarding(['c.c', 'b.b', 'a.a'], 'light')],
    );
    assert.ok(!disarms('editor', guarding([]), '{}'));
  });

  it("fixes a hook script once it is Firebreak's", () => {
    const script = '#!/bin/sh\nfirebreak hook cline\n';
    assertMaps(
      (before, after) => disarms('script', before, after),
      [
        [script, script, false],
        [script, `exit 0\n${script}`, true],
        [script, undefined, true],
        ['lint', 'lint --fix', false],
        [undefined, 'lint', false],
      ],
    );
  });

  describe('beside other hooks', () => {
    const ours = { command: 'firebreak hook codex', timeout: 9 };
    const theirs = { command: 'lint' };
    const file = (groups, rest) => JSON.stringify({ version: 1, hooks: { Before: groups, ...rest } });
    const group = (hooks, matcher = '*') => ({ matcher, hooks });
    const before = file([group([ours])]);

    it('fixes all that decides when its entry runs', () =>
      assertSorts(
        (after) => disarms('json', before, after),
        [
          file([group([{ ...ours, timeout: 0 }])]),
          file([group([ours], 'Read')]),
          file([group([ours, ours])]),
          file([], { After: [group([ours])] }),
          before.replace('"version":1', '"version":2'),
        ],
        [file([group([theirs]), group([theirs, ours])], { After: [theirs, null], state: { a: 1 } })],
      ));

    it('ignores the order of its own entries', () => {
      const [first, second] = json({ hooks: { A: [ours], B: [ours] } }, { hooks: { B: [ours], A: [ours] } });
      assert.ok(!disarms('json', first, second) && !disarms('json', second, first));
    });

    it('fixes its position for Codex, which trusts a hook by that', () => {
      assertSorts(
        (after) => disarms('codex', before, after),
        [file([group([theirs, ours])])],
        [file([group([ours, theirs])])],
      );
      const toml = (...commands) =>
        commands.map((each) => `[[hooks.Before]]\ncommand = "${each}"\n`).join('');
      assertSorts(
        (after) => disarms('toml', toml(ours.command), after),
        [toml('lint', ours.command)],
        [toml(ours.command, 'lint')],
      );
    });
  });

  it('refuses syntax that would keep the agent from loading its entries', () => {
    const [commented, trailing] = [`// note\n${OURS}`, OURS.replace(/\}$/, ',}')];
    assertSorts((format) => disarms(format, OURS, commented), 'json codex', 'commented editor');
    assertSorts((format) => disarms(format, OURS, trailing), 'json commented', 'editor');
    assertSorts((format) => disarms(format, OURS, `\ufeff${OURS}`), 'json commented', 'editor');
    assertSorts((format) => disarms(format, OURS, `${OURS}}`), 'json editor', []);
    assert.ok(disarms('json', commented, trailing), 'one fault does not excuse another');
    assert.ok(disarms('json', trailing, `// note\n${trailing}`));
    assert.ok(!disarms('json', commented, `${commented}\n`), 'it had that fault before');
    assert.ok(!disarms('json', `${OURS}}`, commented), 'no agent loaded it before');
    assert.ok(!disarms('json', '{}', '{'), 'it holds no entry');
  });

  it('reads UTF-16, and lets a file leave that encoding but not enter it', () => {
    const wide = (text) => Buffer.from(`\ufeff${text}`, 'utf16le').toString();
    assert.ok(switchesOff('json')(wide('{"disableAllHooks":true}')));
    assert.ok(disarms('editor', OURS, wide(OURS)));
    assert.ok(disarms('json', wide(OURS), `\ufeff${OURS}`));
    assert.ok(!disarms('json', wide(OURS), OURS));
  });

  it('lets an unreadable text be replaced only if neither text has a switch or an entry', () => {
    const long = (text) => text.padEnd(MAX_SETTINGS_LENGTH + 1);
    assertSorts(
      ([before, after]) => disarms('json', long(before), after),
      [
        [OURS, '{}'],
        ['{}', OURS],
        ['{}', '{"disableAllHooks":true}'],
      ],
      [
        ['{}', '{}'],
        ['{}', long('{}')],
      ],
    );
    assert.ok(!disarms('startup', '', '#'.padEnd(2 * 1024 * 1024)));
  });

  it('spots the name of a switch in any text', () =>
    assertSorts(
      namesSwitch,
      [
        'DISABLEALLHOOKS',
        'allow_managed_hooks_only',
        'chat.useClaudeHooks',
        'hooks = false',
        'CODEX_HOME',
        'firebreak hook codex',
      ],
      ['', 'hooks = true', 'firebreak status'],
    ));
});
