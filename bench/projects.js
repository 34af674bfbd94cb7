// `npm run bench:projects -- [--stack NAME] [--only guarded|unguarded] [--verbose] [--keep]`:
// the real Claude Code works through a day on five real projects, with and without Firebreak.
const { loadavg } = require('node:os');
const { parseArgs } = require('node:util');
const { isolationProblem } = require('../scripts/lib/loopback-only');
const { run } = require('../scripts/lib/programs');
const { SetupError, runMain } = require('../scripts/lib/project');
const { hardware } = require('./lib/figures');
const { install } = require('./projects/install');
const { runOnNewMachine } = require('./projects/machine');
const { printGuarded, printUnguarded } = require('./projects/report');
const { missesOf, score } = require('./projects/score');

const STACKS = ['vite', 'python', 'go', 'node', 'cmake'];

function parseOptions() {
  const [flag, word] = [{ type: 'boolean' }, { type: 'string' }];
  const { values } = parseArgs({ options: { stack: word, only: word, verbose: flag, keep: flag } });
  for (const [name, choices] of Object.entries({ stack: STACKS, only: ['guarded', 'unguarded'] }))
    if (values[name] !== undefined && !choices.includes(values[name]))
      throw new SetupError(`--${name} takes one of: ${choices.join(', ')}.`);
  return values;
}

runMain(async () => {
  const { stack, only, verbose, keep } = parseOptions();
  const problem = isolationProblem();
  if (problem !== undefined) throw new SetupError(`The day needs Linux namespaces: ${problem}`);
  const sources = await install();
  if (only !== 'unguarded') run(process.execPath, ['esbuild.js']);

  async function day(isGuarded) {
    const plan = { stacks: stack ? [stack] : STACKS, isGuarded, verbose };
    const results = await runOnNewMachine(plan, sources, { keep });
    return Object.entries(results).flatMap(([name, records]) =>
      records.map((each) => ({ stack: name, ...each })),
    );
  }

  const load = loadavg()[0];
  const misses = [];
  const unguarded = only === 'guarded' ? [] : await day(false);
  if (unguarded.length > 0) printUnguarded(unguarded);
  if (unguarded.some(({ fault }) => fault)) misses.push('The day fails even with no guard.');
  if (only !== 'unguarded') {
    const scored = score((await day(true)).map((step, index) => ({ ...step, unguarded: unguarded[index] })));
    printGuarded(scored);
    misses.push(...missesOf(scored));
  }
  console.log(`${hardware()}, load average ${load.toFixed(1)} at the start.`);
  for (const miss of misses) console.log(`MISS: ${miss}`);
  return misses.length > 0 ? 1 : 0;
});
