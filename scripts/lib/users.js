// Runs a suite as this user and, for root, as an ordinary one.
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { delimiter, dirname, join } = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { ROOT } = require('./project');

const SPARE_ID = 61234;
const NEEDED = '.mocharc.json package.json tsconfig.json bench dist node_modules policies scripts src test';
const MOCHA = join('node_modules', 'mocha', 'bin', 'mocha.js');
const isRoot = process.getuid?.() === 0;

const thisUser = { title: isRoot ? 'root' : 'this user', node: process.execPath, cwd: ROOT };

/** The id has no account. Whatever it cannot read, such as a checkout or a Node under /root, is copied. */
function ordinaryUser(home) {
  const ids = { uid: SPARE_ID, gid: SPARE_ID };
  const canRead = (path) => spawnSync('test', ['-r', path], { ...ids, cwd: '/' }).status === 0;
  const copy = (from, to) => {
    fs.cpSync(fs.realpathSync(from), join(home, to), { recursive: true, verbatimSymlinks: true });
  };
  let [node, cwd] = [process.execPath, ROOT];
  if (![MOCHA, 'dist/cli.js'].every((file) => canRead(join(ROOT, file)))) {
    for (const name of NEEDED.split(' ')) copy(join(ROOT, name), join('checkout', name));
    cwd = join(home, 'checkout');
  }
  if (!canRead(node)) {
    copy(dirname(dirname(node)), 'node');
    node = join(home, 'node', 'bin', 'node');
  }
  spawnSync('chown', ['-hR', `${SPARE_ID}:${SPARE_ID}`, home]);
  const PATH = [dirname(node), ...process.env.PATH.split(delimiter).filter(canRead)].join(delimiter);
  const env = { PATH, HOME: home, TSX_DISABLE_CACHE: '1' };
  return { title: `an ordinary user (uid ${SPARE_ID})`, node, cwd, ...ids, env };
}

/** Gives what `use` makes of a user who is not root: this one, if it is not. */
async function withOrdinaryUser(use) {
  if (!isRoot) return use(thisUser);
  const home = fs.mkdtempSync(join(tmpdir(), 'fb-user-'));
  try {
    return await use(ordinaryUser(home));
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

/** The arguments of `spawn` that run Node as this user. */
const asUser = ({ node, cwd, uid, gid, env }, args) => [node, args, { cwd, uid, gid, env }];

/** Runs Mocha by these arguments of `spawn`, and counts its tests. Beside others, it prints only at its end. */
function runSuite(title, [program, args, options], { isAlone = true } = {}) {
  const heading = `\n--- ${title} ---\n`;
  if (isAlone) process.stdout.write(heading);
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (chunk) => {
      if (isAlone) process[stream].write(chunk);
      output += chunk;
    });
  const count = (word) =>
    Number(new RegExp(`^ *(\\d+) ${word}`, 'm').exec(stripVTControlCharacters(output))?.[1] ?? 0);
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('close', (status) => {
      const counts = { passed: count('passing'), failed: Math.max(count('failing'), Number(status !== 0)) };
      process.stdout.write(isAlone ? '' : heading + output, () => resolve(counts));
    });
  });
}

/** Prints the sum of several suites, and gives the exit status. */
function summarize(results) {
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`\n${total('passed')} passed, ${total('failed')} failed`);
  return total('failed') === 0 ? 0 : 1;
}

const build = () => spawnSync(process.execPath, ['esbuild.js'], { cwd: ROOT, stdio: 'inherit' }).status === 0;

module.exports = { MOCHA, asUser, build, isRoot, runSuite, summarize, thisUser, withOrdinaryUser };
