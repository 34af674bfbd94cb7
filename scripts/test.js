// `npm test`: sets up what the tests need, then runs every step, even after one has failed.
const { spawn } = require('node:child_process');
const { stripVTControlCharacters } = require('node:util');
const { ensureCodeServer } = require('./lib/install-code-server');
const { ROOT, runMain } = require('./lib/project');
const { npmCommand, setUp } = require('./lib/setup');

/** npm scripts, in order. A `test:` script counts its tests; any other counts as one check. */
const STEPS = [
  'lint',
  'typecheck',
  'package',
  'test:unit',
  'test:reading',
  'test:guard',
  'test:runguard',
  'test:fork',
  'test:sandbox',
  'bench:scenarios -- --run staged',
  'test:daytona',
  'test:agents',
  'test:release',
  'proof',
  'test:editor',
  'test:browser',
  'test:real-agents',
];

/** These drive an editor in a browser, which can itself stumble. A failed one is run once more, and marked. */
const TRIED_TWICE = ['test:daytona', 'test:editor', 'test:browser', 'test:real-agents'];

function runStep(step) {
  const child = spawn(...npmCommand('run', '--silent', ...step.split(' ')), {
    cwd: ROOT,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    process.stdout.write(chunk);
    output += chunk;
  });
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('close', (status) => resolve({ ok: status === 0, output: stripVTControlCharacters(output) }));
  });
}

/** Reads Mocha's summary or the editor suite's. A suite that exits badly, or ran nothing, has a failure. */
function count(step, { ok, output }) {
  if (!step.startsWith('test:')) return { passed: Number(ok), failed: Number(!ok) };
  const last = (pattern) => Number([...output.matchAll(pattern)].at(-1)?.[1] ?? 0);
  const passed = last(/^ *(\d+) pass(?:ing \(|ed, )/gm);
  const failed = last(/^(?: *|\d+ passed, )(\d+) fail(?:ing|ed)$/gm);
  return { passed, failed: ok && passed > 0 ? failed : Math.max(failed, 1) };
}

runMain(async () => {
  setUp();
  await ensureCodeServer();
  const results = [];
  for (const step of STEPS) {
    console.log(`\n=== ${step} ===`);
    const started = Date.now();
    let counts = count(step, await runStep(step));
    const firstFailures = TRIED_TWICE.includes(step) ? counts.failed : 0;
    if (firstFailures > 0) {
      console.log(`\n=== ${step}, second try ===`);
      counts = count(step, await runStep(step));
    }
    const remark = firstFailures > 0 ? `, on a second try after ${firstFailures} failed` : '';
    results.push({ step, ...counts, remark, seconds: Math.round((Date.now() - started) / 1000) });
  }
  console.log('\n=== summary ===');
  for (const { step, passed, failed, remark, seconds } of results)
    console.log(
      `${failed ? '✖' : '✔'} ${step.padEnd(16)} ${passed} of ${passed + failed} in ${seconds} s${remark}`,
    );
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
  console.log(`\n${total('passed')} passed, ${total('failed')} failed`);
  return total('failed') === 0 ? 0 : 1;
});
