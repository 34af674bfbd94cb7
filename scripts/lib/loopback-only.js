// A network namespace that has only loopback, for suites whose programs must not reach any other machine.
const { spawnSync } = require('node:child_process');

/** The arguments of `unshare` that run a program there, as the same user. */
function isolation() {
  const raise = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec';
  const dropCapabilities = 'setpriv --inh-caps=-all --ambient-caps=-all';
  return process.getuid?.() === 0
    ? ['--net', 'sh', '-c', `${raise} "$@"`, 'sh']
    : ['--map-current-user', '--keep-caps', '--net', 'sh', '-c', `${raise} ${dropCapabilities} "$@"`, 'sh'];
}

/** Why no such namespace can be made, or undefined if one can. */
function isolationProblem() {
  const { status, error, stderr } = spawnSync('unshare', [...isolation(), 'true'], { encoding: 'utf8' });
  return status === 0 ? undefined : (error?.message ?? stderr.trim());
}

/** Runs Node there with these arguments, and gives its exit status. */
const runIsolated = (args, options) =>
  spawnSync('unshare', [...isolation(), process.execPath, ...args], { stdio: 'inherit', ...options })
    .status ?? 1;

module.exports = { isolationProblem, runIsolated };
