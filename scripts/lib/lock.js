const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { onExit } = require('./processes');

const LOCK_STALE_MS = 10 * 60_000;

/** Takes the lock that keeps two test runs from installing at once, and returns its release. */
async function lock(folder) {
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  const release = () => fs.rmSync(folder, { recursive: true, force: true });
  for (let waited = 0; ; waited++) {
    try {
      fs.mkdirSync(folder);
      return onExit(release);
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    if (waited === 0) console.log(`Waiting for another install. If none runs, remove ${folder}`);
    if (Date.now() - fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs > LOCK_STALE_MS) release();
    await sleep(250);
  }
}

module.exports = { lock };
