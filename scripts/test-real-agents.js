// `npm run test:real-agents`: drives the real agent CLIs against a scripted model, with no network but loopback.
// Arguments go to Mocha, as in `npm run test:real-agents -- --grep codex`.
const { ensureAgents } = require('./lib/install-agents');
const { ensureCodeServer } = require('./lib/install-code-server');
const { isolationProblem, runIsolated } = require('./lib/loopback-only');
const { run } = require('./lib/programs');
const { ROOT, SetupError, runMain } = require('./lib/project');

runMain(async () => {
  const problem = isolationProblem();
  if (problem !== undefined)
    throw new SetupError(
      `The real agents run only in a Linux network namespace, and none could be made: ${problem}`,
    );
  await ensureAgents();
  await ensureCodeServer();
  run(process.execPath, ['esbuild.js']);
  const mocha = [require.resolve('mocha/bin/mocha.js'), '--timeout', '240000'];
  return runIsolated([...mocha, 'test/real-agents/*.test.js', ...process.argv.slice(2)], { cwd: ROOT });
});
