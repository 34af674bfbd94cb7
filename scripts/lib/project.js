const path = require('node:path');

const ROOT = path.resolve(__dirname, '..', '..');
const CACHE = path.join(ROOT, '.cache');
const manifest = require('../../package.json');
const VSIX = path.join(ROOT, `${manifest.name}-${manifest.version}.vsix`);

/** A problem that the person can fix. Its message says how, so it is printed without a stack. */
class SetupError extends Error {}

/** Runs a script's entry point and exits with the status that it returns. */
function runMain(main) {
  main().then(
    (status) => process.exit(status ?? 0),
    (error) => {
      console.error(error instanceof SetupError ? `\n${error.message}` : error);
      process.exit(1);
    },
  );
}

module.exports = { CACHE, ROOT, SetupError, VSIX, runMain };
