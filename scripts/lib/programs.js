const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT, SetupError } = require('./project');

const BROWSERS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The full path of the first of these programs that exists. Each is a name on PATH or a path. */
function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  return names
    .flatMap((name) => (name === path.basename(name) ? folders.map((f) => path.resolve(f, name)) : name))
    .flatMap((file) => endings.map((ending) => path.resolve(file + ending)))
    .find(isProgram);
}

function findBrowser() {
  const chosen = process.env.FIREBREAK_BROWSER;
  if (!chosen) return findProgram(...BROWSERS);
  const found = findProgram(chosen);
  if (!found) throw new SetupError(`FIREBREAK_BROWSER is "${chosen}", which is not a program.`);
  return found;
}

/** Runs a program to its end, and throws if it fails. With `quiet`, its output shows only then. */
function run(program, args, { quiet = false, ...options } = {}) {
  const stdio = quiet ? 'pipe' : 'inherit';
  const result = spawnSync(program, args, { cwd: ROOT, encoding: 'utf8', stdio, ...options });
  if (result.status === 0) return result.stdout;
  const cause = result.error?.message ?? result.signal ?? `exit status ${result.status}`;
  const output = `${result.stdout ?? ''}${result.stderr ?? ''}`;
  throw new SetupError(`${output}Failed (${cause}): ${[program, ...args].join(' ')}`);
}

module.exports = { findBrowser, findProgram, run };
