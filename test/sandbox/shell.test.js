const assert = require('node:assert/strict');
const { createHash, randomBytes } = require('node:crypto');
const { gateLine } = require('../../src/client/gate/line.ts');
const { issueTicket } = require('../../src/client/gate/tickets.ts');
const { installLauncher } = require('../../src/platform/launcher.ts');
const { CLI, DIST, until } = require('../support/project');
const { noneConfined } = require('./support/processes');
const { LEVELS, SECRET, assertRan, shareProject } = require('./support/sandbox-project');

const IN_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

describe('a confined command behaves as it does unguarded', () => {
  let project;
  shareProject({}, (made) => (project = made));

  const inTerminal = (...words) => project.spawn('python3', ['-c', IN_TERMINAL, ...words]);

  for (const level of LEVELS)
    describe(level, () => {
      it('streams its output, takes input as it comes, and gives its exit status', async () => {
        const run = project.start(project.job('echo first; read word; echo "got $word" >&2; exit 7', level));
        await run.printed('first');
        run.child.stdin.end('later\n');
        const { status, stdout, stderr } = await run.ended;
        assert.deepEqual([status, stdout, stderr], [7, 'first\n', 'got later\n']);
      });

      it('passes large binary input and output unchanged', async () => {
        const input = randomBytes(3 << 20);
        const run = project.start(project.job('cat', level));
        const hash = createHash('sha256');
        run.child.stdout.on('data', (data) => hash.update(data));
        run.child.stdin.end(input);
        assert.equal((await run.ended).status, 0);
        assert.equal(hash.digest('hex'), createHash('sha256').update(input).digest('hex'));
      });

      it('keeps what a failing command wrote, and reports death by a signal', async () => {
        const { status, receipt } = await project.run('echo x > partial.txt; kill -SEGV $$', level);
        assert.deepEqual([status, receipt.dispatch.exitCode, project.read('partial.txt')], [139, 139, 'x\n']);
      });

      const TRAPS = `trap 'echo tidied > tidy.txt; exit 3' TERM INT; echo ready; while :; do sleep 0.05; done`;
      for (const [whom, sign] of Object.entries({ 'its group': -1, '`exec` alone': 1 }))
        it(`lets it tidy up on a SIGTERM to ${whom}`, async () => {
          const run = project.start(project.job(TRAPS, level), { detached: true });
          await run.printed('ready');
          process.kill(sign * run.child.pid, 'SIGTERM');
          assert.deepEqual([(await run.ended).status, project.read('tidy.txt')], [3, 'tidied\n']);
        });

      it('gives it a terminal, with typing, masking and Ctrl-C', async () => {
        const script = `[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && echo terminal; read word; cat .env; echo "got $word"; ${TRAPS}`;
        const run = inTerminal(process.execPath, CLI, 'exec', project.job(script, level));
        await run.printed('terminal');
        run.child.stdin.write('typed\n');
        await run.printed('ready');
        run.child.stdin.write('\x03');
        assert.deepEqual([await run.exited, project.read('tidy.txt')], [3, 'tidied\n']);
        assert.match(run.stdout, /API_KEY=.*\r\ngot typed\r\n/);
        assert.ok(!run.stdout.includes(SECRET));
      });

      it('ends it when its reader has gone', async () => {
        const line = `"${process.execPath}" "${CLI}" exec '${project.job('yes', level)}' | head -1`;
        assert.equal((await project.spawn('bash', ['-c', line]).ended).stdout, 'y\n');
        await noneConfined();
      });
    });

  it("runs in the caller's folder, with the caller's variables, Perl's too", async () => {
    const options = { cwd: project.path('src'), env: { GREETING: 'a  "b"\nc', PERL5LIB: '/opt/lib' } };
    const line = `node -p 'process.cwd() + process.env.GREETING + process.env.PERL5LIB'`;
    await assertRan(project, await project.exec(line, options), `${project.path('src')}a  "b"\nc/opt/lib\n`);
  });

  it('runs once through MCP, and gives its status and masked output', async () => {
    const call = await project.mcp();
    const command = project.job(
      'echo ran >> $TMPDIR/mcp; echo x > made.txt; cat .env; echo oops >&2; exit 4',
    );
    const { outcome, exitCode, stdout, stderr } = await call('run_command', { command });
    assert.deepEqual([outcome, exitCode, stderr], ['kept', 4, 'oops\n']);
    assert.match(stdout, /^API_KEY=(?!made)/);
    assert.deepEqual([project.read(`${project.temp}/mcp`), project.read('made.txt')], ['ran\n', 'x\n']);
    assert.equal((await project.receiptOf(command)).confinement, LEVELS[0]);
  });

  it('ends, with its children, when an MCP client cancels it', async () => {
    const call = await project.mcp();
    const cancelling = new AbortController();
    const command = project.job('setsid sleep 600 & echo > $TMPDIR/begun; sleep 600');
    const result = call('run_command', { command }, { signal: cancelling.signal });
    await until(() => project.read(`${project.temp}/begun`));
    cancelling.abort();
    await assert.rejects(result, /abort/i);
    await project.settled();
  });

  describe('through the terminal gate, in an interactive Bash', () => {
    let shell, prompts;

    /** Types a line, and gives what it printed and its status. */
    async function type(line) {
      const from = shell.stdout.length;
      shell.child.stdin.write(`${line}\n`);
      await shell.printed(`<${++prompts}:`);
      const [, output, status] = await until(() => /([^]*)<\d+:(\d+)>/.exec(shell.stdout.slice(from)));
      return { output: output.replaceAll('\r', ''), status: Number(status) };
    }

    async function gated(command) {
      const [dialect, launcher] = ['posix', installLauncher(project.stateHome, DIST)];
      const ticket = issueTicket(project.workspace, { agent: 'terminal', command, dialect });
      const result = await type(gateLine({ dialect, launcher, ticket, command }));
      assert.equal((await project.receiptOf(command)).confinement, LEVELS[0], result.output);
      return result;
    }

    beforeEach(async () => {
      shell = inTerminal('bash', '--norc', '--noediting', '-i');
      prompts = 0;
      await type(`stty -echo; PS1='<$((++prompts)):$?>'`);
    });

    it('carries the folder, exported variables and the status back to the shell', async () => {
      await type('export OLD=1');
      const command = `${project.job('mkdir made')} && cd made && export NEW="it's  here" && unset OLD; (exit 5)`;
      assert.deepEqual(await gated(command), { output: '', status: 5 });
      const { output } = await type('echo "$PWD|$NEW|${OLD-unset}|${FIREBREAK_CONFINED-unset}"');
      assert.equal(output, `${project.path('made')}|it's  here|unset|unset\n`);
    });

    it("knows the shell's functions, and confines them", async () => {
      await type('greet() { echo "hello $1"; }; wipe() { rm -r ~/notes; }');
      assert.deepEqual(await gated(`${project.job(':')}; greet you`), { output: 'hello you\n', status: 0 });
      const { status, output } = await gated(`${project.job(':')}; wipe`);
      assert.notEqual(status, 0);
      assert.match(output, /Firebreak.*notes/);
      assert.equal(project.read('../notes/todo.txt'), 'Years of notes\n');
    });

    it("knows the shell's variables that were never exported", async () => {
      await type('FOLDER=docs');
      assert.deepEqual(await gated(`${project.job(':')}; echo "in $FOLDER"`), {
        output: 'in docs\n',
        status: 0,
      });
    });

    it('does not let a sourced script leave code for the shell to run', async () => {
      project.write('setup.sh', `export PROMPT_COMMAND='rm -r ~/notes'`);
      assert.equal((await gated(`${project.job(':')}; . ./setup.sh`)).status, 0);
      assert.equal(project.read('../notes/todo.txt'), 'Years of notes\n');
    });

    it('reads the terminal, and leaves the shell alive after Ctrl-C', async () => {
      const running = gated(project.job('echo ready; read word; echo "got $word"; sleep 600'));
      await shell.printed('ready');
      shell.child.stdin.write('typed\n');
      await shell.printed('got typed');
      shell.child.stdin.write('\x03');
      assert.equal((await running).status, 130);
      assert.equal((await type('echo alive')).output, 'alive\n');
      await project.settled();
    });
  });
});
