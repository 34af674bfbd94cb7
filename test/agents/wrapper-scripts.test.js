const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { join } = require('node:path');
const { startsSession, willBeWrapped } = require('../../src/agents/wrapping/index.ts');
const { callerEnvironment, installLauncher } = require('../../src/platform/launcher.ts');
const { quote } = require('../../src/platform/shell-quote.ts');
const { claudeWrapperPath, wrapperPath } = require('../../src/platform/wrapper-scripts.ts');
const { DIST, useProjects } = require('../support/project');

/** How each agent starts a command's shell in the session `s`, as the real ones do. */
const SHELLS = {
  'claude-code': (command, stateHome) => ({
    line: `. ${quote(claudeWrapperPath(stateHome))}\n: && eval '${command.replaceAll("'", `'"'"'`)}' < /dev/null && pwd -P >| /dev/null`,
    env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 's' },
  }),
  codex: (line) => ({ line, env: { CODEX_THREAD_ID: 's' } }),
  copilot: (line) => ({ line, env: { COPILOT_AGENT_SESSION_ID: 's' } }),
  qwen: (line) => ({ line: line.trim(), env: { QWEN_CODE: '1', QWEN_CODE_SESSION_ID: 's' } }),
  opencode: (line) => ({ line, env: { FIREBREAK_CONVERSATION: 's' } }),
  gemini: (command) => ({
    line: `_bgpids_file=/dev/null\n(\n  trap 'jobs -p > "$_bgpids_file"' EXIT\n${command.trim()}\n)\n__code=$?\nexit $__code`,
    env: { GEMINI_CLI: '1' },
  }),
};

describe('wrapping a command', () => {
  const make = useProjects();
  let project, stateHome, issued;

  beforeEach(() => {
    project = make({ git: false });
    stateHome = join(project.base, `it's "x" é`);
    installLauncher(stateHome, DIST);
    issued = 0;
  });

  /** A stand-in for the guard's ticket, which prints its number and then runs what it is given. */
  function ticket(agent, command, { conversation = 's', cwd = project.root } = {}) {
    const folder = join(stateHome, 'tickets', `${++issued}`);
    const run = `rm ${quote(join(folder, 'run'))}; shift; echo ticket ${issued}; FIREBREAK_CONFINED=1 exec "$@"`;
    for (const [name, text] of Object.entries({ agent, command, conversation, cwd, run }))
      project.write(join(folder, name), text);
    return folder;
  }

  function bash(args, env) {
    const options = { cwd: project.root, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] };
    const { stdout, stderr, status } = spawnSync('/bin/bash', args, {
      ...options,
      env: { ...project.env, BASH_ENV: wrapperPath(stateHome), ...env },
    });
    return `${stdout}${stderr}${status}`;
  }

  function runAs(agent, command) {
    const { line, env } = SHELLS[agent](command, stateHome);
    return bash(['-c', line], env);
  }

  for (const agent of Object.keys(SHELLS))
    it(`hands ${agent}'s shell to its own ticket, once, and to no other`, () => {
      const command = `printf '%s\\n' "it's é" \\\n  "$BASH_ENV"; exit 3\n`;
      ticket(agent, command);
      ticket('cursor', command);
      ticket(agent, 'exit 3\n');
      ticket(agent, `true; ${command}`);
      assert.equal(runAs(agent, command), "ticket 1\nit's é\n\n3");
      assert.equal(runAs(agent, command), `it's é\n${wrapperPath(stateHome)}\n3`);
    });

  it("takes the newest ticket for this folder, and none of another session's", () => {
    for (const agent of ['claude-code', 'codex']) {
      const first = issued;
      ticket(agent, 'true');
      ticket(agent, 'true');
      ticket(agent, 'true', { cwd: project.home });
      ticket(agent, 'true', { conversation: 'other' });
      assert.deepEqual(
        [1, 2, 3, 4].map(() => runAs(agent, 'true')),
        [...[2, 1, 3].map((number) => `ticket ${first + number}\n0`), '0'],
      );
    }
  });

  it("confines a line of Claude Code's in an unknown form, under a ticket of its session", () => {
    const { env } = SHELLS['claude-code']('', stateHome);
    const run = () => bash(['-c', `. ${quote(claudeWrapperPath(stateHome))}\necho ran`], env);
    ticket('claude-code', 'echo ran', { conversation: 'other' });
    assert.equal(run(), 'ran\n0');
    ticket('claude-code', 'echo ran');
    assert.equal(run(), 'ticket 2\nran\n0');
  });

  for (const [damage, text] of Object.entries({
    empty: '',
    'cut short': "exec 'perl",
    zeroed: '\0'.repeat(200),
  }))
    it(`refuses a command whose ticket's script is ${damage}`, () => {
      for (const agent of Object.keys(SHELLS)) {
        const folder = ticket(agent, 'echo >ran');
        project.write(join(folder, 'run'), text);
        assert.match(runAs(agent, 'echo >ran'), /Firebreak did not run this command.*\n126$/);
        assert.equal(fs.existsSync(project.path('ran')), false);
        fs.rmSync(folder, { recursive: true });
      }
    });

  it("leaves a person's own shells and scripts alone, and says nothing in them", () => {
    ticket('copilot', 'echo $# $?');
    project.write('own.sh', 'echo $# $?');
    assert.equal(bash(['-euxc', 'echo $# $?']), '0 0\n+ echo 0 0\n0');
    assert.equal(bash(['-eu', 'own.sh', 'a'], SHELLS.copilot('').env), '1 0\n0');
  });

  it('runs the command as written once the state folder is gone', () => {
    ticket('codex', 'echo ran');
    fs.rmSync(stateHome, { recursive: true });
    assert.equal(runAs('codex', 'echo ran'), 'ran\n0');
  });

  it("keeps the wrapper out of the environment that the guard is given, but not the user's own BASH_ENV", () => {
    assert.deepEqual(callerEnvironment({ BASH_ENV: wrapperPath(stateHome) }), {});
    assert.deepEqual(callerEnvironment({ BASH_ENV: '/own.sh' }), { BASH_ENV: '/own.sh' });
  });

  describe("a hook's word that it will be", () => {
    const promises = (agent, name, env = {}, conversation = 's') =>
      willBeWrapped({
        event: { agent, conversation, phase: 'before', call: { name, use: { kind: 'command' } } },
        env,
        stateHome,
        home: project.home,
      });

    it("is given for Claude Code only while the session's file holds the wrapper", () => {
      const envFile = project.path('../session-env/s/hook.sh');
      project.write(envFile, 'export OWN=1\n');
      assert.equal(promises('claude-code', 'Bash'), false);
      const start = { event: { agent: 'claude-code', conversation: 's' }, stateHome };
      for (let times = 0; times < 2; times++)
        startsSession({
          ...start,
          payload: { hook_event_name: 'SessionStart' },
          env: { CLAUDE_ENV_FILE: envFile },
        });
      assert.match(project.read(envFile), /^export OWN=1\n[^\n]+\n$/);
      assert.deepEqual(
        [
          promises('claude-code', 'Bash'),
          promises('claude-code', 'Grep'),
          promises('claude-code', 'Bash', {}, 't'),
        ],
        [true, false, false],
      );
      project.write(envFile, '');
      assert.equal(promises('claude-code', 'Bash'), false);
    });

    it('is given for Gemini CLI only when it has the variable, outside any confinement, and the script exists', () => {
      const env = { BASH_ENV: wrapperPath(stateHome) };
      const given = (each) => promises('gemini', 'run_shell_command', each);
      assert.deepEqual([env, {}, { BASH_ENV: '/own.sh' }, { ...env, FIREBREAK_CONFINED: '1' }].map(given), [
        true,
        false,
        false,
        false,
      ]);
      fs.rmSync(env.BASH_ENV);
      assert.equal(given(env), false);
    });

    it("is not given for VS Code's terminal by BASH_ENV, or for Cursor", () => {
      const env = { BASH_ENV: wrapperPath(stateHome) };
      assert.equal(promises('copilot', 'run_in_terminal', env), false);
      assert.equal(promises('cursor', 'Shell', env), false);
    });
  });
});
