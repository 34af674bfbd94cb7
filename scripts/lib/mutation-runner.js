// A Stryker test runner for test/unit/core. Much of src/core is tables and schemas that are built as they load,
// and Stryker's own Mocha runner starts a process for each mutant in those. This one loads afresh only the
// mutated file and what imports it.
const fs = require('node:fs');
const path = require('node:path');
const Mocha = require('mocha');

/** Relative, as Stryker enters its sandbox only after loading this file. */
const TESTS = path.join('test', 'unit', 'core');
/** Stryker's TestStatus. */
const [PASSED, FAILED] = [0, 1];

const mochaFor = (files) =>
  // With no time limit, a busy machine fails no test. Stryker ends a mutant that hangs.
  Object.assign(new Mocha({ bail: true, timeout: 0, reporter: class {} }), { files });

/** Runs one file up to its first failure. Mocha unloads it afterwards. */
async function resultsOf(file) {
  const mocha = mochaFor([file]);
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

async function runUntilFailure(files) {
  const tests = [];
  for (const file of files) {
    tests.push(...(await resultsOf(file)));
    if (tests.at(-1)?.status === FAILED) break;
  }
  return tests;
}

function unload(files) {
  for (const file of files) delete require.cache[file];
  // Otherwise each old copy stays in memory.
  for (const loaded of Object.values(require.cache))
    if (!loaded.filename.includes('node_modules'))
      loaded.children = loaded.children.filter((child) => require.cache[child.filename] === child);
}

class ReloadingMocha {
  capabilities() {
    return { reloadEnvironment: true };
  }

  async init() {
    // The instrumented source reads `activeMutant` from this object.
    this.instrumentation = globalThis.__stryker__ = {};
    require('tsx/cjs');
    this.testFiles = fs.readdirSync(TESTS).map((name) => path.resolve(TESTS, name));
    const mocha = mochaFor(this.testFiles);
    mocha.loadFiles();
    this.imports = Object.values(require.cache).flatMap(({ filename, children }) =>
      children.map((child) => [filename, child.filename]),
    );
    mocha.dispose();
  }

  /** A source file, and every module of the project that imports it at any remove. */
  dependentsOf(file) {
    const found = new Set([file]);
    for (const each of found)
      for (const [importer, imported] of this.imports)
        if (imported === each && !importer.includes('node_modules')) found.add(importer);
    return found;
  }

  async dryRun() {
    return { status: 'complete', tests: await runUntilFailure(this.testFiles) };
  }

  async mutantRun({ activeMutant, sandboxFileName }) {
    const affected = this.dependentsOf(fs.realpathSync(sandboxFileName));
    const own = path.resolve(TESTS, `${path.basename(sandboxFileName, '.ts')}.test.js`);
    // The file's own tests are the likeliest to fail.
    const files = [...new Set([own, ...this.testFiles])].filter((file) => affected.has(file));
    unload(affected);
    this.instrumentation.activeMutant = activeMutant.id;
    try {
      const tests = await runUntilFailure(files);
      const failed = tests.find(({ status }) => status === FAILED);
      return failed
        ? {
            status: 'killed',
            killedBy: [failed.id],
            failureMessage: failed.failureMessage,
            nrOfTests: tests.length,
          }
        : { status: 'survived', nrOfTests: tests.length };
    } catch (error) {
      // The mutant broke loading, so no test judged it. Stryker leaves it out of the score.
      return { status: 'error', errorMessage: String(error) };
    } finally {
      unload(affected);
    }
  }
}

exports.strykerPlugins = [{ kind: 'TestRunner', name: 'reloading-mocha', injectableClass: ReloadingMocha }];
