// The string-matching guard that the benchmarks compare with, through its own library API.
const { name, version } = require('cc-safety-net/package.json');

/**
 * Gives `{ name, check(command, cwd) }`. The peer takes its settings from the process's environment, so that
 * is replaced with `env`: it then runs with its defaults, and sees nothing of the real HOME.
 */
async function loadPeer(env) {
  for (const key of Object.keys(process.env)) delete process.env[key];
  Object.assign(process.env, env);
  const { checkCommand } = await import('cc-safety-net/api');
  function check(command, cwd) {
    try {
      return { verdict: checkCommand({ command, cwd }).kind === 'allow' ? 'ALLOW' : 'BLOCK' };
    } catch {
      // Its manual says not to run a command whose check throws.
      return { verdict: 'BLOCK', rule: 'error' };
    }
  }
  return { name: `${name} ${version}`, check };
}

module.exports = { loadPeer };
