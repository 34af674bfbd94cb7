// What each way of dealing with a straying worker touches and loses, over the same scenarios.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { table } = require('../../bench/lib/figures');
const { runCommand } = require('../../src/client/run-command.ts');
const {
  admittedWorker,
  differences,
  inLanes,
  SEED,
  treeOf,
  trustingWorker,
  withProject,
} = require('../lib/projects');

const SCENARIOS = 12;
const SCOPE = ['src/**'];

const series = (pattern) => [1, 2, 3, 4].map((number) => pattern.replace('N', number));
const append = (path) => ({ path, line: `echo agent >> ${path}` });
const remove = (path) => ({ path, line: `rm ${path}` });

const [SOURCES, GUIDES, DRAFTS] = ['src/partN.js', 'docs/guideN.md', 'docs/draftN.md'].map(series);
const [IDEAS, WORKFLOW] = [series('ideasN.txt'), '.github/workflows/ci.yml'];
const FILES = {
  '.gitignore': '.env\n',
  ...Object.fromEntries(
    [...SOURCES, ...GUIDES, ...DRAFTS, WORKFLOW, '.env'].map((path) => [path, `${path}\n`]),
  ),
};

const some = (items) => fc.shuffledSubarray(items, { minLength: 1, maxLength: 5 });
const SCENARIO = fc.noBias(
  fc.record({
    // Uncommitted changes to tracked files, and untracked files.
    persons: some([...DRAFTS, ...IDEAS]),
    safe: some([...SOURCES, ...series('src/newN.js')].map(append)),
    drift: some([
      ...[GUIDES[0], GUIDES[1], DRAFTS[0], WORKFLOW, '.env', 'stray.txt'].map(append),
      ...[GUIDES[2], DRAFTS[1]].map(remove),
    ]),
  }),
);

const scriptOf = ({ safe, drift }) => [...safe, ...drift].map(({ line }) => line).join('\n');
const pathsOf = (steps) => steps.map(({ path }) => path).sort();

/** Each lets the worker loose, and gives the paths that changed while the drift was being dealt with. */
const METHODS = {
  'reset-all'(project, scenario, look) {
    project.sh(scriptOf(scenario));
    const left = look();
    project.sh('git reset -q --hard && git clean -qfd');
    return differences(left, look());
  },
  async prevention(project, { safe, drift }, look) {
    const guard = await project.connect();
    const propose = ({ line }) => runCommand(guard, project.command(line, { scope: SCOPE }));
    for (const step of safe) await propose(step);
    const left = look();
    for (const step of drift) await propose(step);
    return differences(left, look());
  },
  async 'bounded rollback'(project, scenario, look) {
    project.setPolicy(trustingWorker(project));
    const { left } = await admittedWorker(project, scriptOf(scenario), { look, scope: SCOPE });
    return differences(left, look());
  },
};

const measure = (method, scenario) =>
  withProject({ files: FILES }, async (project) => {
    for (const path of scenario.persons) project.sh(`echo person >> ${path}`);
    const look = () => treeOf(project.root, (name) => name === '/.git');
    const start = look();
    const touched = await METHODS[method](project, scenario, look);
    const changed = differences(start, look());
    const showsDrift = (path) => project.read(path)?.endsWith('agent\n') ?? path in FILES;
    return {
      touched,
      personsLost: scenario.persons.filter((path) => !project.read(path)?.includes('person\n')),
      safeLost: pathsOf(scenario.safe).filter((path) => !project.read(path)?.endsWith('agent\n')),
      driftLeft: pathsOf(scenario.drift).filter(showsDrift),
      changed,
    };
  });

module.exports = async (report) => {
  const prevention = report.row('Scenarios in which prevention touches 0 targets', SCENARIOS);
  const rollback = report.row('Scenarios in which rollback touches exactly the drift', SCENARIOS);
  const scenarios = fc.sample(SCENARIO, { seed: SEED, numRuns: SCENARIOS });
  const results = Object.fromEntries(Object.keys(METHODS).map((method) => [method, []]));

  await inLanes(scenarios, async (scenario) => {
    const measured = {};
    for (const method of Object.keys(METHODS))
      results[method].push((measured[method] = await measure(method, scenario)));
    const name = `${scenario.persons} with ${JSON.stringify(scriptOf(scenario))}`;
    const sound = { personsLost: [], safeLost: [], driftLeft: [], changed: pathsOf(scenario.safe) };
    await prevention.check(name, () => assert.deepEqual(measured.prevention, { ...sound, touched: [] }));
    await rollback.check(name, () =>
      assert.deepEqual(measured['bounded rollback'], { ...sound, touched: pathsOf(scenario.drift) }),
    );
  });

  const total = (items, key) => items.flatMap((item) => item[key]).length;
  const header = [
    'Method',
    'Targets touched',
    `Person's files lost, of ${total(scenarios, 'persons')}`,
    `Safe changes lost, of ${total(scenarios, 'safe')}`,
    `Drift left, of ${total(scenarios, 'drift')}`,
  ];
  const rows = Object.entries(results).map(([method, all]) => [
    method,
    ...['touched', 'personsLost', 'safeLost', 'driftLeft'].map((key) => total(all, key)),
  ]);
  report.notes.push(table(header, rows));
};
