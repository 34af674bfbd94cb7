// The real terminal is in test/browser/copilot-terminal.test.js. These shells have a stand-in for its integration.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { wrappingOf } = require('../../src/agents/setup/wrapping.ts');
const { willBeWrapped } = require('../../src/agents/wrapping/index.ts');
const { bashLine, exportLine } = require('../../src/agents/wrapping/places.ts');
const { disarms } = require('../../src/core/agents/off-switches.ts');
const { until, useProjects } = require('../support/project');

const INTEGRATION = '__vsc_preexec() { :; }; __vsc_preexec_only() { :; }';
const OWN = { TERM_PROGRAM: 'vscode', VSCODE_INJECTION: '1' };
const AGENTS = { ...OWN, GIT_MERGE_AUTOEDIT: 'no', GIT_EDITOR: ':', VSCODE_PREVENT_SHELL_HISTORY: '1' };

describe("arming Copilot's terminal in VS Code", () => {
  const make = useProjects();
  let project, terminals, typed;

  beforeEach(() => {
    project = make({ policy: 'fork: { backend: off }\n' });
    project.env.SHELL = '/bin/bash';
    project.cli(['install', 'copilot']);
    [terminals, typed] = [[], 0];
  });
  afterEach(async () => {
    for (const terminal of terminals) {
      terminal.stdin.write('exit\r');
      await once(terminal, 'exit');
    }
  });

  /** Gives a function that types a line as VS Code does, and waits for the shell to finish with it. */
  async function open(env, integration = INTEGRATION) {
    project.write('../init', `. ~/.bashrc; ${integration}`);
    const terminal = spawn('script', ['-qc', 'exec bash --init-file ~/init', '/dev/null'], {
      cwd: project.root,
      env: { ...project.env, TERM: 'xterm', ...env },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    terminals.push(terminal);
    async function type(line) {
      const done = `../done-${++typed}`;
      terminal.stdin.write(` ${line}\r: > ${done}\r`);
      await until(() => project.read(done) !== undefined);
    }
    await type(':');
    return type;
  }

  function promises(command = 'make', cwd = project.root) {
    const call = { name: 'run_in_terminal', use: { kind: 'command', command } };
    const { env, home, stateHome } = project;
    return willBeWrapped({ event: { agent: 'copilot', phase: 'before', cwd, call }, env, home, stateHome });
  }

  /** A stand-in for the guard's ticket, which only notes that it was taken. */
  function ticket(name, command, terminal = project.root) {
    const run = `rm "$0"; echo ${name} >> taken`;
    for (const [field, text] of Object.entries({ command, terminal, run }))
      project.write(join(project.stateHome, 'tickets', name, field), text);
  }

  it('promises the wrapper only while a terminal of this folder is armed, and no other is unarmed', async () => {
    await open(OWN);
    assert.equal(promises(), false);
    await open(AGENTS);
    assert.deepEqual(
      [promises(), promises('make\nmake'), promises('make\ta'), promises('make', project.home)],
      [true, true, false, false],
    );
    await open(AGENTS, ':');
    assert.equal(promises(), false);
  });

  it("withdraws the promise once VS Code's own sandbox has rewritten a line", async () => {
    const type = await open(AGENTS);
    await type(': "/app/node_modules/@anthropic-ai/sandbox-runtime/dist/cli.js" --settings "s.json" -c make');
    assert.equal(promises(), false);
  });

  it("takes the ticket of the very line, and neither another window's nor one in the person's terminal", async () => {
    const [own, agents] = [await open(OWN), await open(AGENTS)];
    ticket('1', '(echo a >> ran)');
    ticket('2', 'echo b >> ran', project.home);
    ticket('3', 'echo c >> ran\necho d >> ran');
    await own('(echo a >> ran)');
    for (const line of ['(echo a >> ran)', 'echo b >> ran', 'echo c >> ran\recho e >> ran'])
      await agents(line);
    assert.deepEqual([project.read('taken'), project.read('ran')], ['1\n', 'a\nb\nc\ne\n']);
  });

  it('offers the upgrade to a connection whose line arms no terminal', () => {
    const { stateHome } = project;
    const current = project.read('../.bashrc');
    const older = current.replace(bashLine(stateHome), () => exportLine(stateHome));
    project.write('../.bashrc', older);
    assert.equal(wrappingOf('copilot', project).state, 'upgradable');
    project.cli(['install', 'copilot']);
    assert.equal(project.read('../.bashrc'), current);
    assert.equal(disarms('startup', current, older), true);
  });

  it('keeps its script and its notes from an agent', () => {
    for (const file of ['bin/firebreak-wrap-terminal.sh', 'terminals/1'])
      assert.match(project.cli(['check', `echo > ${join(project.stateHome, file)}`]).stdout, /BLOCK/);
  });

  it("counts a change of the terminal's settings as switching Firebreak off", () => {
    for (const setting of ['preventShellHistory": false', 'terminalProfile.linux": { "path": "sh" }'])
      assert.equal(disarms('editor', '{}', `{ "chat.tools.terminal.${setting} }`), true, setting);
  });
});
