// `npm run test:daytona`: runs the remote fork's tests where only loopback exists. Arguments go to Mocha.
const { spawnSync } = require('node:child_process');
const { isolationProblem, runIsolated } = require('./lib/loopback-only');
const { ROOT, SetupError, runMain } = require('./lib/project');

runMain(async () => {
  const problem = process.platform === 'linux' ? isolationProblem() : 'this is not Linux';
  if (problem) throw new SetupError(`The Daytona tests need a network namespace of their own: ${problem}`);
  if (spawnSync(process.execPath, ['esbuild.js'], { cwd: ROOT, stdio: 'inherit' }).status !== 0) return 1;
  const mocha = require.resolve('mocha/bin/mocha.js');
  return runIsolated([mocha, 'test/daytona/**/*.test.js', ...process.argv.slice(2)], { cwd: ROOT });
});
