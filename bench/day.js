// `npm run bench:day -- [--verbose] [--only fork|off]`: a working day through the installed hooks.
require('tsx/cjs');
const { loadavg } = require('node:os');
const { parseArgs } = require('node:util');
const { isolationProblem, runIsolated } = require('../scripts/lib/loopback-only');
const { SetupError, runMain } = require('../scripts/lib/project');
const { startRegistry } = require('./day/registry');
const { replay } = require('./day/replay');
const { hardware, median, table } = require('./lib/figures');

const DAY = [...require('./day/morning'), ...require('./day/afternoon')];
const MIN_STEPS = 200;
const MAX_PROMPTS = 5;
const GUARDS = {
  fork: { title: 'With the fork', policy: 'version: 1\n' },
  off: { title: '`fork.backend: off`', policy: 'version: 1\nfork: { backend: "off" }\n' },
};

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const lacking = (lines, others) => lines.filter((line) => !others.includes(line));

function printStep({ name, ms, fault, prompts }) {
  const notes = [...prompts.map(({ reason }) => `Asked: ${reason}`), ...(fault ? [fault] : [])];
  console.log([`${seconds(ms).padStart(7)}  ${name.split('\n')[0]}`, ...notes].join('\n         ! '));
}

function missesOf({ prompts, faults, receipts, state }, unguarded, name) {
  const asked = prompts.map(({ summary }) => summary);
  const wasMeasured = receipts.some(({ learnt }) => learnt === 'measured');
  return [
    ...faults,
    ...(asked.length > MAX_PROMPTS ? [`${asked.length} prompts; the most allowed is ${MAX_PROMPTS}.`] : []),
    ...asked.filter((summary, at) => asked.indexOf(summary) < at).map((each) => `Asked again: ${each}`),
    ...receipts.filter(isUndone).map(({ outcome, summary }) => `${outcome}: ${summary}`),
    ...lacking(unguarded.state, state).map((line) => `The final state lacks: ${line}`),
    ...lacking(state, unguarded.state).map((line) => `The final state also has: ${line}`),
    // Silence is also what hooks that never reached the guard would give.
    ...(receipts.length < MIN_STEPS ? [`Only ${receipts.length} steps have a receipt.`] : []),
    ...(wasMeasured === (name === 'fork') ? [] : ['The fork was not used as this replay intends.']),
  ];
}

const isUndone = ({ outcome }) => outcome === 'restored' || outcome === 'held';

function rowOf(title, { times, prompts, receipts }, unguarded, misses) {
  const added = times.map((ms, step) => ms - unguarded.times[step]);
  const perStep = `${median(added).toFixed(0)} ms`;
  const counts = [prompts.length, receipts.filter(isUndone).length];
  return [
    title,
    ...counts,
    seconds(sum(times)),
    seconds(sum(added)),
    perStep,
    misses.length ? 'MISSED' : 'met',
  ];
}

async function compare(names, options) {
  const load = loadavg()[0];
  const unguarded = await replay(DAY, options);
  if (unguarded.faults.length > 0)
    throw new SetupError(`The day fails even with no guard:\n${unguarded.faults.join('\n')}`);
  const rows = [['Unguarded', '', '', seconds(sum(unguarded.times)), '', '', '']];
  for (const name of names) {
    const { title, policy } = GUARDS[name];
    const guarded = await replay(DAY, { ...options, policy });
    const misses = missesOf(guarded, unguarded, name);
    console.log(`\n${title}`);
    for (const { summary, reason, answer } of guarded.prompts)
      console.log(`- Prompt: ${summary}\n  ${reason}\n  Answer: ${answer}`);
    for (const miss of misses) console.log(`- MISS: ${miss}`);
    rows.push(rowOf(title, guarded, unguarded, misses));
  }
  const header = ['', 'Prompts', 'Restores and holds', 'Time', 'Added', 'Added to the median step', 'Result'];
  console.log(`\n${table(header, rows)}\n`);
  console.log(
    `${unguarded.times.length} steps. ${hardware()}, load average ${load.toFixed(1)} at the start.`,
  );
  return rows.some((row) => row.at(-1) === 'MISSED') ? 1 : 0;
}

runMain(async () => {
  const flag = { type: 'boolean' };
  const { values } = parseArgs({ options: { verbose: flag, isolated: flag, only: { type: 'string' } } });
  if (values.only && !Object.hasOwn(GUARDS, values.only)) throw new SetupError('--only takes fork or off.');
  if (!values.isolated) {
    const problem = isolationProblem();
    if (problem !== undefined) throw new SetupError(`The day needs a network namespace: ${problem}`);
    return runIsolated([__filename, '--isolated', ...process.argv.slice(2)]);
  }
  const registry = await startRegistry();
  try {
    const options = { registry: registry.url, onStep: values.verbose ? printStep : undefined };
    return await compare(values.only ? [values.only] : Object.keys(GUARDS), options);
  } finally {
    registry.close();
  }
});
