// Activation in a real VS Code, by its own figure in "Developer: Show Running Extensions": loading the code plus
// the call of `activate`. Each round is a new extension host, with the packaged VSIX and one intercepted extension.
const { loadavg } = require('node:os');
const { runMain } = require('../scripts/lib/project');
const { publisher, name } = require('../test/fixtures/agent/package.json');
const { openEditor } = require('../test/support/editor');
const { hardware, median, table } = require('./lib/figures');

const ROUNDS = 7;
const TARGET_MS = 100;

async function activationMs({ page, runCommand }) {
  await page.locator('.statusbar-item', { hasText: 'Firebreak: guarding' }).first().waitFor();
  await runCommand('Developer: Show Running Extensions');
  const row = page.locator('.runtime-extensions-editor .extension', {
    has: page.locator('.name', { hasText: /^Firebreak$/ }),
  });
  const text = await row.locator('.activation-time').innerText();
  await runCommand('View: Close All Editors');
  const [, ms] = /(\d+)\s*ms/.exec(text) ?? [];
  if (!ms) throw new Error(`VS Code gave no activation time: ${text}`);
  return Number(ms);
}

runMain(async () => {
  const editor = await openEditor({
    extensions: ['test/fixtures/agent'],
    settings: { 'firebreak.guardedExtensions': [`${publisher}.${name}`] },
  });
  const times = [];
  try {
    times.push(await activationMs(editor));
    while (times.length < ROUNDS) {
      await editor.reload();
      times.push(await activationMs(editor));
    }
  } finally {
    await editor.close();
  }
  console.log(`${hardware()}; load average ${loadavg()[0].toFixed(1)}\n`);
  const figures = [times[0], median(times), Math.max(...times), TARGET_MS].map((ms) => `${ms} ms`);
  console.log(table(['Activations', 'First', 'Median', 'Slowest', 'Target'], [[ROUNDS, ...figures]]));
  return median(times) < TARGET_MS ? 0 : 1;
});
