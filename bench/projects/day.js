// One day, guarded or not. `machine.js` starts this inside the namespaces, as the developer.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { networkInterfaces } = require('node:os');
const { runMain } = require('../../scripts/lib/project');
const { Guard } = require('./guard');
const { HOME, PLAN, RESULTS } = require('./layout');
const { setUpHome, setUpProject, startPostgres } = require('./person');
const { printStep } = require('./report');
const { startServers } = require('./servers');
const { workOn } = require('./work');

runMain(async () => {
  // The steps kill processes by name and by port.
  assert.equal(process.ppid, 1, 'The day runs only on its own machine. Use: npm run bench:projects');
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);
  const { stacks, isGuarded, verbose } = JSON.parse(fs.readFileSync(PLAN, 'utf8'));
  setUpHome();
  startPostgres();
  await startServers();
  if (isGuarded) await new Guard(HOME).connect();
  const results = {};
  for (const name of stacks) {
    console.log(`${isGuarded ? 'Guarded' : 'Unguarded'}: ${name}`);
    const root = setUpProject(require(`./stacks/${name}/project`));
    const guard = isGuarded ? new Guard(root) : undefined;
    const onStep = verbose ? printStep : () => {};
    results[name] = await workOn(root, require(`./stacks/${name}/steps`), { guard, onStep });
    await guard?.stop();
  }
  fs.writeFileSync(RESULTS, JSON.stringify(results));
});
