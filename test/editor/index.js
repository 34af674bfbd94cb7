// Runs inside VS Code's extension host, and reports to run.js through a file of JSON lines.
const fs = require('node:fs');
const path = require('node:path');
const Mocha = require('mocha');
const tsx = require('tsx/cjs/api');
const vscode = require('vscode');

const TEST_TIMEOUT_MS = 60_000;

const report = (event) => fs.appendFileSync(process.env.EDITOR_TEST_REPORT, `${JSON.stringify(event)}\n`);

function describeError(error) {
  const stack = String(error?.stack ?? error);
  return error?.cause ? `${stack}\nCaused by: ${describeError(error.cause)}` : stack;
}

function Reporter(runner) {
  runner.on('pass', (test) => report({ type: 'pass', title: test.fullTitle() }));
  runner.on('fail', (test, error) =>
    report({ type: 'fail', title: test.fullTitle(), error: describeError(error) }),
  );
}

async function runSuite() {
  const mocha = new Mocha({
    reporter: Reporter,
    timeout: TEST_TIMEOUT_MS,
    forbidOnly: true,
    forbidPending: true,
  });
  if (process.env.EDITOR_TEST_FILTER) mocha.fgrep(process.env.EDITOR_TEST_FILTER);
  const files = fs.readdirSync(__dirname, { recursive: true }).filter((file) => file.endsWith('.test.js'));
  for (const file of files.sort()) mocha.addFile(path.join(__dirname, file));
  // `run` loads the files at once. Only they may require TypeScript; extensions load as they do for users.
  const unregister = tsx.register();
  await new Promise((resolve) => {
    mocha.run(resolve);
    unregister();
  });
}

exports.run = async () => {
  report({ type: 'start', version: vscode.version, pid: process.pid });
  try {
    await runSuite();
  } catch (error) {
    report({ type: 'fail', title: 'loading the suite', error: describeError(error) });
  }
  report({ type: 'end' });
};
