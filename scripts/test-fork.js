// `npm run test:fork`: runs the fork's tests as this user and, for root, again as an ordinary one.
// Arguments go to Mocha, as in `npm run test:fork -- --grep landing`.
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { delimiter, dirname, join } = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { isolationProblem, runIsolated } = require('./lib/loopback-only');
const { ROOT, SetupError, runMain } = require('./lib/project');

const ISOLATED = '--isolated';
const SPARE_ID = 61234;
const NEEDED = ['.mocharc.json', 'package.json', 'tsconfig.json', 'dist', 'src', 'test', 'node_modules'];
const MOCHA = join('node_modules', 'mocha', 'bin', 'mocha.js');
const isRoot = process.getuid?.() === 0;

function runSuite(title, { node, cwd, ...options }, args) {
  console.log(`\n--- ${title} ---`);
  const child = spawn(node, [MOCHA, 'test/fork/**/*.test.js', ...args], {
    cwd,
    stdio: ['ignore', 'pipe', 'inherit'],
    ...options,
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    process.stdout.write(chunk);
    output += chunk;
  });
  const count = (word) =>
    Number(new RegExp(`^ *(\\d+) ${word}`, 'm').exec(stripVTControlCharacters(output))?.[1] ?? 0);
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('close', (status) =>
      resolve({ passed: count('passing'), failed: Math.max(count('failing'), Number(status !== 0)) }),
    );
  });
}

/** The id has no account. Whatever it cannot read, such as a checkout or a Node under /root, is copied. */
function ordinaryUser(home) {
  const ids = { uid: SPARE_ID, gid: SPARE_ID };
  const canRead = (path) => spawnSync('test', ['-r', path], { ...ids, cwd: '/' }).status === 0;
  const copy = (from, to) => {
    fs.cpSync(fs.realpathSync(from), join(home, to), { recursive: true, verbatimSymlinks: true });
  };
  let [node, cwd] = [process.execPath, ROOT];
  if (![MOCHA, 'dist/cli.js'].every((file) => canRead(join(ROOT, file)))) {
    for (const name of NEEDED) copy(join(ROOT, name), join('checkout', name));
    cwd = join(home, 'checkout');
  }
  if (!canRead(node)) {
    copy(dirname(dirname(node)), 'node');
    node = join(home, 'node', 'bin', 'node');
  }
  spawnSync('chown', ['-hR', `${SPARE_ID}:${SPARE_ID}`, home]);
  const PATH = [dirname(node), ...process.env.PATH.split(delimiter).filter(canRead)].join(delimiter);
  return { node, cwd, ...ids, env: { PATH, HOME: home, TSX_DISABLE_CACHE: '1' } };
}

runMain(async () => {
  if (process.platform !== 'linux') throw new SetupError("The fork's tests need Linux.");
  const args = process.argv.slice(2).filter((arg) => arg !== ISOLATED);
  if (!process.argv.includes(ISOLATED)) {
    if (spawnSync(process.execPath, ['esbuild.js'], { cwd: ROOT, stdio: 'inherit' }).status !== 0) return 1;
    if (isolationProblem() === undefined) return runIsolated([__filename, ISOLATED, ...args]);
    console.log('No network namespace could be made for the suite. Each fork still has its own.');
  }

  const self = { node: process.execPath, cwd: ROOT };
  const results = [await runSuite(isRoot ? 'as root' : 'as this user', self, args)];
  if (isRoot) {
    const home = fs.mkdtempSync(join(tmpdir(), 'fb-user-'));
    try {
      results.push(await runSuite(`as an ordinary user (uid ${SPARE_ID})`, ordinaryUser(home), args));
    } finally {
      fs.rmSync(home, { recursive: true, force: true });
    }
  }
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`\n${total('passed')} passed, ${total('failed')} failed`);
  return total('failed') === 0 ? 0 : 1;
});
