// What intercepting one extension costs another, in a real extension host. The measuring is in interception-suite.js.
const fs = require('node:fs');
const { loadavg } = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { cachedPackages } = require('../scripts/lib/install-packages');
const { runMain } = require('../scripts/lib/project');
const { startHost } = require('../test/support/editor/hosts');
const { createSandbox } = require('../test/support/editor/sandbox');
const { hardware, median, table } = require('./lib/figures');

const TARGET_PERCENT = 5;

const libraries = cachedPackages('bystander-libraries', {
  'fast-glob': '3.3.3',
  'fs-extra': '11.4.1',
  prettier: '3.10.3',
  tar: '7.5.24',
  typescript: '5.9.3',
});

/** A call belongs to the folder that its code lies in. One copy is loaded before guarding begins, and one after. */
async function giveWork({ profile }) {
  const name = fs.readdirSync(profile.extensions).find((each) => each.includes('bystander'));
  await libraries.ensure();
  for (const copy of ['before', 'after']) {
    const folder = path.join(profile.extensions, name, copy);
    fs.cpSync(libraries.file('.'), path.join(folder, 'node_modules'), { recursive: true });
    fs.copyFileSync(path.join(__dirname, 'lib', 'interception-work.js'), path.join(folder, 'work.js'));
  }
}

const percentsOf = (rounds) => rounds.map(({ off, on }) => (on / off - 1) * 100).sort((a, b) => a - b);

/** The 95% confidence interval of a sorted sample's median, from its ranks. */
function intervalOf(sorted) {
  const reach = Math.ceil(0.98 * Math.sqrt(sorted.length));
  const low = Math.max(0, Math.floor(sorted.length / 2) - reach);
  return [sorted[low], sorted.at(-1 - low)];
}

const percent = (value) => `${value < 0 ? '' : '+'}${value.toFixed(1)}%`;

/** Gives whether every row meets the target. */
function printCosts(title, workloads) {
  const rows = Object.entries(workloads).map(([name, rounds]) => {
    const percents = percentsOf(rounds);
    return [
      name,
      rounds.length,
      ...['off', 'on'].map((state) => `${median(rounds.map((round) => round[state])).toFixed(1)} ms`),
      percent(median(percents)),
      intervalOf(percents).map(percent).join(' to '),
      median(percents) < TARGET_PERCENT ? 'met' : 'missed',
    ];
  });
  const heads = ['Work', 'Rounds', 'Unwrapped', 'Wrapped', 'Cost', '95% interval', 'Target'];
  console.log(`${title}:\n\n${table(heads, rows)}\n`);
  return rows.every((row) => row.at(-1) === 'met');
}

runMain(async () => {
  const sandbox = createSandbox({
    files: { '.gitignore': 'work/\n' },
    extensions: ['test/fixtures/agent', 'test/fixtures/bystander'],
  });
  const file = path.join(sandbox.base, 'results.json');
  Object.assign(sandbox.env, { BENCH_RESULTS: file, BENCH_ONLY: process.argv[2] ?? '' });
  await giveWork(sandbox);
  const host = await startHost(sandbox, path.join(__dirname, 'lib', 'interception-suite.js'));
  let ending;
  host.ended.then((reason) => (ending = reason));
  while (!ending && !fs.existsSync(file)) await sleep(500);
  await host.stop();
  if (!fs.existsSync(file)) throw new Error(`The benchmark gave no results: ${ending}`);
  const { error, node, ours, others, workloads } = JSON.parse(fs.readFileSync(file, 'utf8'));
  if (error) throw new Error(error);

  console.log(`${hardware()}; the host's Node is ${node}; load average ${loadavg()[0].toFixed(1)}\n`);
  console.log(`Still wrapped with no extension guarded: ${ours.join(', ') || 'nothing'}.`);
  console.log(`Changed by others meanwhile: ${others.join(', ') || 'nothing'}.\n`);
  const isCheap = [
    printCosts('An extension that loads after guarding begins', workloads.after),
    printCosts('One that loaded before', workloads.before),
  ].every(Boolean);
  return ours.length === 0 && isCheap ? 0 : 1;
});
