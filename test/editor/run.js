// `npm run test:editor [-- TEXT]` runs test/editor/**/*.test.js in a real VS Code, against dist/.
// TEXT keeps the tests whose title contains it. EDITOR_TEST_LOG=1 shows the extension host's console.
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { ensureMcpServers } = require('../../scripts/lib/install-mcp-servers');
const { ROOT, runMain } = require('../../scripts/lib/project');
const { startHost } = require('../support/editor/hosts');
const { createSandbox } = require('../support/editor/sandbox');
const { addLibraries } = require('./agent-libraries');

/** How long the host may go without a result. Mocha's own time-out cannot fire in a host that hangs. */
const SILENCE_MS = Number(process.env.EDITOR_TEST_SILENCE_SECONDS ?? 240) * 1000;

function fixtureExtensions() {
  const fixtures = path.join(ROOT, 'test', 'fixtures');
  const folders = fs.existsSync(fixtures)
    ? fs.readdirSync(fixtures).map((name) => path.join(fixtures, name))
    : [];
  return folders.filter((folder) => {
    const manifest = path.join(folder, 'package.json');
    return fs.existsSync(manifest) && require(manifest).engines?.vscode;
  });
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Yields the events that index.js reports, and a failure of its own if the host stops short of the end. */
async function* follow(reportFile, host) {
  let hostEnded, pid;
  host.ended.then((reason) => (hostEnded = reason));
  for (let seen = 0, lastHeard = Date.now(); ; await sleep(100)) {
    // Noted before reading, so that a host's last words are not missed.
    let problem = hostEnded ?? (pid && !isRunning(pid) ? 'the extension host crashed' : undefined);
    for (const line of fs.readFileSync(reportFile, 'utf8').split('\n').slice(seen, -1)) {
      const event = JSON.parse(line);
      if (event.type === 'end') return;
      pid ??= event.pid;
      seen++;
      lastHeard = Date.now();
      yield event;
    }
    if (Date.now() - lastHeard > SILENCE_MS) problem ??= `no result came for ${SILENCE_MS / 1000} seconds`;
    if (problem) return yield { type: 'fail', title: 'the suite did not finish', error: problem };
  }
}

runMain(async () => {
  const filter = process.argv.slice(2).join(' ');
  await ensureMcpServers();
  const sandbox = createSandbox({
    extensions: fixtureExtensions(),
    settings: { 'firebreak.guardedExtensions': ['firebreak-tests.agent'] },
  });
  for (const name of ['agent', 'bystander'])
    await addLibraries(path.join(sandbox.profile.extensions, `firebreak-tests.${name}-1.0.0`));
  const reportFile = path.join(sandbox.base, 'report.jsonl');
  fs.writeFileSync(reportFile, '');
  Object.assign(sandbox.env, { EDITOR_TEST_REPORT: reportFile, EDITOR_TEST_FILTER: filter });

  const counts = { pass: 0, fail: 0 };
  function record({ type, title, error }) {
    counts[type]++;
    console.log(type === 'pass' ? `  ✔ ${title}` : `  ✖ ${title}\n${error.replace(/^/gm, '      ')}`);
  }

  const host = await startHost(sandbox, path.join(__dirname, 'index.js'));
  for await (const event of follow(reportFile, host)) {
    if (event.type === 'start') console.log(`VS Code ${event.version}\n`);
    else record(event);
  }
  await host.stop();
  if (counts.pass + counts.fail === 0)
    record({
      type: 'fail',
      title: 'no test ran',
      error: filter ? `No title contains "${filter}".` : 'None was found.',
    });
  console.log(`\n${counts.pass} passed, ${counts.fail} failed`);
  return counts.fail === 0 ? 0 : 1;
});
