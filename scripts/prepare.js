// npm runs this before it packs Firebreak or installs it from Git, and after `npm ci`.
const { ROOT, runMain } = require('./lib/project');
const { run } = require('./lib/programs');
const { ensureDependencies } = require('./lib/setup');

runMain(async () => {
  try {
    require.resolve('esbuild');
  } catch {
    // For a global install, npm leaves the clone without its development dependencies.
    ensureDependencies();
  }
  run(process.execPath, ['esbuild.js'], { cwd: ROOT });
  return 0;
});
