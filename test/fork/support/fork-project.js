const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { createServer } = require('node:net');
const { join } = require('node:path');
const { CLI, Project } = require('../../support/project');

/** A project whose commands are put in scripts, since a line that can be read never reaches the fork. */
class ForkProject extends Project {
  scripts = 0;
  servers = [];

  /** Returns a line that runs the text. Make does not let the reader see into a recipe's script. */
  script(text, interpreter = 'bash') {
    const name = `jobs/job${++this.scripts}`;
    this.write(name, text);
    this.write(`${name}.mk`, `all:\n\t@${interpreter} ${name}\n`);
    return `make -s -f ${name}.mk`;
  }

  async measureLine(line, env) {
    const proposal = this.command(line, { env: { ...this.env, ...env } });
    const opinion = await this.call('measure', { proposal });
    assert.equal(opinion.learnt, 'measured', opinion.reason);
    return { ...opinion, ...opinion.measurement };
  }

  measure(text, { interpreter, env } = {}) {
    return this.measureLine(this.script(text, interpreter), env);
  }

  /** Asks as an agent whose commands cannot be wrapped, and so are tried first. Nothing runs for real. */
  async propose(line, env) {
    const answer = await this.call('propose', {
      proposal: this.command(line, { env: { ...this.env, ...env } }),
      wait: 0,
    });
    if (answer.admitted) await this.call('finish', { id: answer.id });
    return answer;
  }

  async exec(line, flags = [], options = {}) {
    const { status, stdout } = await this.cliAsync(['exec', '--json', ...flags, line], options);
    return { status, ...JSON.parse(stdout) };
  }

  /** Names, modes, times, link targets and contents of everything in HOME but the scripts. */
  snapshot() {
    const find = `find ${this.home} -name jobs -prune -o`;
    return this.sh(`${find} ! -type d -printf '%p %m %T@ %l\\n'; ${find} -type f -exec sha256sum {} +`);
  }

  /** Starts the guard, as the same user, in user and mount namespaces of its own that `setup` prepares. */
  startGuardAfter(setup) {
    const line = `${setup} && exec setpriv --inh-caps=-all --ambient-caps=-all "$@"`;
    const flags = ['--map-current-user', '--keep-caps', '--mount'];
    execFileSync('unshare', [...flags, 'sh', '-c', line, 'sh', process.execPath, CLI, 'pending'], {
      cwd: this.root,
      env: this.env,
    });
  }

  /** Runs `exec` in those namespaces, since a confined command is its caller's child and not the guard's. */
  async execBesideGuard(line) {
    const { pid } = await this.call('status');
    const enter = [`--target=${pid}`, '--user', '--mount', '--preserve-credentials'];
    const command = [process.execPath, CLI, 'exec', '--json', line];
    const { status, stdout, stderr } = spawnSync('nsenter', [...enter, 'env', '-C', this.root, ...command], {
      env: this.env,
      encoding: 'utf8',
    });
    assert.ok(stdout, stderr);
    return { status, ...JSON.parse(stdout) };
  }

  /** A listener outside the fork, at a socket's path or else on loopback, that counts its connections. */
  async listen(path) {
    const server = createServer((socket) => (server.reached++, socket.destroy()));
    server.reached = 0;
    this.servers.push(server);
    await once(server.listen(path ? { path } : { host: '127.0.0.1', port: 0 }), 'listening');
    return server;
  }

  inHome(name) {
    return join(this.home, name);
  }

  dispose() {
    for (const server of this.servers) server.close();
    return super.dispose();
  }
}

/** Call inside `describe`: one project for all its tests, made when the first of them starts. */
function shareProject(options, prepare) {
  let project;
  before(async () => {
    project = new ForkProject(options);
    await prepare(project);
  });
  after(() => project?.dispose());
}

function assertVerdict(result, verdict) {
  assert.equal(result.verdict, verdict, `${result.verdict}: ${result.reason}`);
}

function assertPartial(result, gap) {
  assertVerdict(result, 'QUARANTINE');
  assert.match(result.gaps.join('\n'), gap);
}

/** The running processes that have this word among their arguments. */
function processesWith(word) {
  const argumentsOf = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    } catch {
      return [];
    }
  };
  return fs.readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && argumentsOf(pid).includes(word));
}

/** A number of seconds to sleep that no other process is likely to have among its arguments. */
const uniqueSleep = () => `50.${process.pid}${process.hrtime.bigint() % 1000000n}`;

module.exports = { assertPartial, assertVerdict, processesWith, shareProject, uniqueSleep };
