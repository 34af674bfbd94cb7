const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { ROOT } = require('../../../scripts/lib/project');

/** Starts a folder's guard as on stock Ubuntu 24.04. The limit belongs to its own namespace; the machine's is untouched. */
function startGuardWithoutNamespaces(cwd, env) {
  const refuse = ['sh', '-c', 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"', 'sh'];
  // With its capabilities, it could mount without a further user namespace.
  const drop = ['setpriv', '--inh-caps=-all', '--ambient-caps=-all', '--bounding-set=-all'];
  const start = [process.execPath, path.join(ROOT, 'dist', 'cli.js'), 'pending'];
  execFileSync('unshare', ['--map-current-user', '--keep-caps', ...refuse, ...drop, ...start], { cwd, env });
}

module.exports = { startGuardWithoutNamespaces };
