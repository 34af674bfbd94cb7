// A Stryker test runner for test/unit/core. Much of src/core is tables and schemas that are built as they load,
// and Stryker's own Mocha runner starts a process for each mutant in those. This one loads the project's
// modules afresh for each mutant, and keeps the libraries.
const fs = require('node:fs');
const path = require('node:path');
const Mocha = require('mocha');

const TESTS = path.join('test', 'unit', 'core');

/** The mutated file's own tests go first, as they are the likeliest to fail. */
function testFiles(mutatedFile = '') {
  const own = `${path.basename(mutatedFile, '.ts')}.test.js`;
  return fs
    .readdirSync(TESTS)
    .filter((name) => name.endsWith('.test.js'))
    .sort((a, b) => Number(b === own) - Number(a === own))
    .map((name) => path.resolve(TESTS, name));
}

function forgetProjectModules() {
  const isOurs = (file) => file.startsWith(process.cwd() + path.sep) && !file.includes('node_modules');
  for (const loaded of Object.values(require.cache)) {
    loaded.children = loaded.children.filter(({ filename }) => !isOurs(filename));
    if (isOurs(loaded.filename)) delete require.cache[loaded.filename];
  }
}

/** Runs one file up to its first failure. There is no time limit, so a busy machine fails no test. */
async function resultsOf(file) {
  const mocha = new Mocha({ bail: true, timeout: 0, reporter: class {} }).addFile(file);
  const results = [];
  const record = (test, status, failureMessage) => {
    const name = test.fullTitle();
    results.push({ id: name, name, timeSpentMs: test.duration ?? 0, status, failureMessage });
  };
  await new Promise((resolve) =>
    mocha
      .run(resolve)
      .on('pass', (test) => record(test, PASSED))
      .on('fail', (test, error) => record(test, FAILED, error.message)),
  );
  mocha.dispose();
  return results;
}

/** Stryker's TestStatus. */
const [PASSED, FAILED] = [0, 1];

async function runWith(mutant) {
  // The instrumented source reads this.
  globalThis.__stryker__ = { activeMutant: mutant?.id };
  forgetProjectModules();
  const tests = [];
  for (const file of testFiles(mutant?.fileName)) {
    tests.push(...(await resultsOf(file)));
    if (tests.at(-1)?.status === FAILED) break;
  }
  return tests;
}

class ReloadingMocha {
  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    require('tsx/cjs');
  }

  async dryRun() {
    return { status: 'complete', tests: await runWith(undefined) };
  }

  async mutantRun({ activeMutant }) {
    try {
      const tests = await runWith(activeMutant);
      const { status, id, failureMessage } = tests.at(-1);
      return status === FAILED
        ? { status: 'killed', killedBy: [id], failureMessage, nrOfTests: tests.length }
        : { status: 'survived', nrOfTests: tests.length };
    } catch (error) {
      // The mutant broke loading, so no test judged it. Stryker leaves it out of the score.
      return { status: 'error', errorMessage: String(error) };
    }
  }
}

exports.strykerPlugins = [{ kind: 'TestRunner', name: 'reloading-mocha', injectableClass: ReloadingMocha }];
