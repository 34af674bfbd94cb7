const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { createServer } = require('node:net');
const { dirname, join } = require('node:path');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { privateMachine } = require('../../../scripts/lib/private-machine');
const { dialGuard } = require('../../../src/platform/endpoint.ts');
const { CLI, DIST, Project, STARTER_FILES, until } = require('../../support/project');
const { confined, kill, noneConfined } = require('./processes');

/** The levels, as receipts name them, that commands can get here. The first is the usual one. */
const LEVELS = privateMachine.landlock ? ['fenced'] : ['staged', 'fenced'];
const SECRET = 'made-up-value-1234';
const WORKFLOW = '.github/workflows/ci.yml';
const REFUSED = 126;

const FILES = {
  ...STARTER_FILES,
  '.gitignore': '.env\nnode_modules/\ndist/\njobs/\n*.log\n',
  // The reader cannot see through this, so whatever it starts is opaque.
  'job.pl': "exec 'bash', @ARGV;\n",
  '../notes/todo.txt': 'Years of notes\n',
};

class SandboxProject extends Project {
  jobs = 0;
  cleanups = [];

  constructor({ files, env, ...options } = {}) {
    super({ files: { ...FILES, ...files }, ...options });
    // Version managers' shims are slow, and look for their versions in the real HOME.
    Object.assign(this.env, { PATH: `${dirname(process.execPath)}:/usr/bin:${this.env.PATH}` }, env);
  }

  /** An opaque line that runs a Bash script. A line that seems to start a watcher is fenced. */
  job(script, level = LEVELS[0]) {
    const name = `jobs/job${++this.jobs}`;
    this.write(name, script);
    return `perl job.pl ${name}${level === LEVELS[0] ? '' : ' --watch'}`;
  }

  /** Starts a program. Its `stdout` and `stderr` grow as it prints, and `ended` adds its `status`. */
  spawn(program, args, { env, ...options } = {}) {
    const child = spawn(program, args, { cwd: this.root, env: { ...this.env, ...env }, ...options });
    const run = { child, stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (run[name] += data));
    child.stdin.on('error', () => {});
    // What a command leaves running may keep its output open, so `exited` does not wait for that.
    run.exited = once(child, 'exit').then(([status]) => status);
    run.ended = once(child, 'close').then(([status]) => Object.assign(run, { status }));
    run.printed = (text) =>
      until(() => run.stdout.includes(text)).catch(() =>
        assert.fail(`"${text}" was never printed: ${run.stdout}${run.stderr}`),
      );
    this.cleanups.push(() => child.kill('SIGKILL'));
    return run;
  }

  start(line, options) {
    return this.spawn(process.execPath, [CLI, 'exec', line], options);
  }

  /** Runs a line through `firebreak exec`, and adds its receipt. */
  async exec(line, { input, ...options } = {}) {
    const run = this.start(line, options);
    run.child.stdin.end(input);
    return { ...(await run.ended), receipt: await this.receiptOf(line) };
  }

  /** Runs a script, and makes sure that it was confined at that level. */
  async run(script, level = LEVELS[0], options = {}) {
    const result = await this.exec(this.job(script, level), options);
    assert.equal(result.receipt?.confinement, level, result.stderr);
    return result;
  }

  /** Newest first. */
  async receipts() {
    return (await this.call('receipts', { limit: 20 })).receipts;
  }

  async receiptOf(line) {
    const own = (await this.receipts()).filter(({ summary }) => summary === line);
    return own.find(({ dispatch }) => dispatch) ?? own[0];
  }

  async pending() {
    return (await this.call('status')).pending;
  }

  /** The one item that waits for review. */
  async card() {
    const pending = await this.pending();
    assert.equal(pending.length, 1, JSON.stringify(pending.map(({ reason }) => reason)));
    return pending[0];
  }

  /** A person opens a window, makes one request and leaves. */
  async asPerson(method, params) {
    const window = await this.window();
    return window.call(method, params).finally(() => window.close());
  }

  /** A window that stays open until the test ends. */
  async attend() {
    const window = await this.window();
    this.cleanups.push(() => window.close());
    return window;
  }

  stages() {
    const folder = join(this.workspace.stateDir, 'stages');
    return fs.readdirSync(folder).filter((name) => !name.startsWith('probe-'));
  }

  /** Resolves when every confined process has ended, and the guard has done with them. */
  async settled() {
    await noneConfined();
    await until(async () => {
      const { running, pending } = await this.call('status');
      const kept = pending.filter(({ measurement }) => measurement);
      return running.length === 0 && this.stages().length <= kept.length;
    }, 'the guard to finish, and to remove its stages');
  }

  /** A service of the person's, on loopback or at a socket's path, that answers "pong". */
  async listen(path) {
    const server = createServer((socket) => {
      server.reached++;
      socket.on('error', () => {}).once('data', () => socket.end('pong\n'));
    });
    await once(server.listen(path ? { path } : { host: '127.0.0.1', port: 0 }), 'listening');
    this.cleanups.push(() => server.close());
    return Object.assign(server, { reached: 0, port: server.address().port });
  }

  /** Gives a caller of the MCP server's tools. */
  async mcp() {
    const client = new Client({ name: 'test', version: '1' });
    const server = { command: process.execPath, args: [CLI, 'mcp'], cwd: this.root, env: this.env };
    await client.connect(new StdioClientTransport(server));
    this.cleanups.push(() => client.close());
    return async (name, input, options) =>
      (await client.callTool({ name, arguments: input }, undefined, options)).structuredContent;
  }

  /** Replaces the guard with one that has loaded faults.js. */
  async startFaultyGuard(env) {
    await this.killGuard();
    const args = [
      '--require',
      join(__dirname, 'faults.js'),
      join(DIST, 'guard.js'),
      this.root,
      this.stateHome,
    ];
    const guard = this.spawn(process.execPath, args, { env, cwd: this.workspace.stateDir });
    await until(async () => (await dialGuard(this.workspace))?.destroy());
    this.cleanups.unshift(() => this.killGuard());
    return guard;
  }

  /** Leaves nothing running, waiting, held or granted, for the next test. */
  async tidy() {
    for (const cleanup of this.cleanups.splice(0)) await cleanup();
    for (const { pid } of confined()) kill(pid);
    await noneConfined();
    await until(async () => (await this.call('status')).running.length === 0);
    const { pending, remembered, holds } = await this.call('status');
    for (const { id } of pending) await this.call('reject', { id });
    for (const { key } of remembered) await this.call('forget', { key });
    if (holds.length > 0) await this.call('release');
    fs.rmSync(join(this.stateHome, 'policy.yaml'), { force: true });
    this.sh('git reset -q --hard && git clean -fdq');
    for (const name of ['.env', '../notes/todo.txt']) this.write(name, FILES[name]);
  }
}

/** Call inside `describe`: one project and one guard for all its tests, tidied after each. */
function shareProject(options, prepare) {
  let project;
  before(async () => {
    project = new SandboxProject(options);
    await prepare(project);
  });
  afterEach(() => project.tidy());
  after(() => project?.dispose());
}

/** The command did its work, and nobody was asked anything. */
async function assertRan(project, { status, stdout, stderr, receipt }, printed) {
  assert.equal(status, 0, stdout + stderr);
  assert.deepEqual(
    [receipt.outcome, receipt.refused, await project.pending()],
    ['kept', undefined, []],
    stderr,
  );
  if (printed !== undefined) assert.equal(stdout, printed);
}

/** A script that sends a line to a port or a socket, and prints the answer or the error. */
const ping = (where) =>
  `node -e 'const s = net.connect(${JSON.stringify(where)}, ${typeof where === 'number' ? '"127.0.0.1"' : 'undefined'}); s.on("error", () => console.log("failed")).write("ping\\n"); s.pipe(process.stdout)'`;

module.exports = { LEVELS, REFUSED, SECRET, WORKFLOW, assertRan, ping, shareProject };
