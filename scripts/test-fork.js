// `npm run test:fork`: runs the fork's tests as this user and, for root, again as an ordinary one.
// Arguments go to Mocha, as in `npm run test:fork -- --grep landing`.
const { isolationProblem, runIsolated } = require('./lib/loopback-only');
const { SetupError, runMain } = require('./lib/project');
const {
  MOCHA,
  asUser,
  build,
  isRoot,
  runSuite,
  summarize,
  thisUser,
  withOrdinaryUser,
} = require('./lib/users');

const ISOLATED = '--isolated';

runMain(async () => {
  if (process.platform !== 'linux') throw new SetupError("The fork's tests need Linux.");
  const args = process.argv.slice(2).filter((arg) => arg !== ISOLATED);
  if (!process.argv.includes(ISOLATED)) {
    if (!build()) return 1;
    if (isolationProblem() === undefined) return runIsolated([__filename, ISOLATED, ...args]);
    console.log('No network namespace could be made for the suite. Each fork still has its own.');
  }

  const run = (user) =>
    runSuite(`as ${user.title}`, asUser(user, [MOCHA, 'test/fork/**/*.test.js', ...args]));
  return summarize([await run(thisUser), ...(isRoot ? [await withOrdinaryUser(run)] : [])]);
});
