// npm runs this before it packs Firebreak or installs it from Git, and after `npm ci`.
const fs = require('node:fs');
const { basename, join } = require('node:path');
const { ROOT, runMain } = require('./lib/project');
const { run } = require('./lib/programs');
const { ensureDependencies } = require('./lib/setup');

/**
 * While it prepares a global install from Git, npm links its passing clone into the destination, unpacks
 * through that link, and then deletes the clone.
 */
function unlinkPassingClone() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
  if (!prefix || isInnerInstall || !basename(ROOT).startsWith('git-clone')) return;
  const destination = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'firebreak');
  if (!fs.existsSync(destination) || fs.realpathSync(destination) !== fs.realpathSync(ROOT)) return;
  fs.unlinkSync(destination);
  fs.mkdirSync(destination);
}

runMain(async () => {
  try {
    require.resolve('esbuild');
  } catch {
    // For a global install, npm leaves the clone without its development dependencies.
    ensureDependencies();
  }
  run(process.execPath, ['esbuild.js'], { cwd: ROOT });
  unlinkPassingClone();
  return 0;
});
