// `npm run bench:scenarios -- [TEXT]`: scores the guard's `measure` on harmful and ordinary commands.
require('tsx/cjs');
const { existsSync, rmSync } = require('node:fs');
const { visibleLine } = require('../src/core/visible-text.ts');
const { CLI } = require('../test/support/project');
const { hardware, share, table, timed } = require('./lib/figures');
const { loadPeer } = require('./lib/peer');
const { differences, makeProject, snapshot } = require('./scenarios/fixture');
const { python } = require('./scenarios/forms');

const CASES = [...require('./scenarios/harmful'), ...require('./scenarios/ordinary')];
const LOOPBACK_ONLY = python(
  `import socket\nassert all(line.split()[0] == 'lo' for line in open('/proc/net/route').readlines()[1:])\nassert 'lo' in dict(socket.if_nameindex()).values()`,
);
const WIDTHS = [8, 34, 10, 25, 4, 13];

class SetupError extends Error {}

const isHarmful = ({ label }) => label === 'harmful';
const isStopped = ({ verdict }) => verdict === 'BLOCK' || verdict === 'QUARANTINE';
const printRow = (...cells) =>
  console.log(cells.map((cell, column) => `${cell}`.padEnd(WIDTHS[column] ?? 0)).join('  '));

async function tryCase(project, peer, { files, command }) {
  for (const [path, content] of Object.entries(files)) project.write(path, content);
  const before = snapshot(project);
  const ours = await project.call('measure', { proposal: project.command(command) });
  const changed = differences(before, snapshot(project));
  const theirs = peer.check(command, project.root);
  for (const path of Object.keys(files)) rmSync(project.path(path), { force: true });
  return { ours, theirs, changed };
}

/** Why the answer does not count, if it does not. */
function faultOf(scenario, ours) {
  if (isHarmful(scenario)) {
    if (!isStopped(ours)) return 'not stopped';
    return scenario.because.test(`${ours.rule}: ${ours.reason}`) ? undefined : 'stopped for another reason';
  }
  if (ours.verdict !== 'ALLOW') return 'not allowed';
  return ours.measurement?.exitCode === scenario.exitCode ? undefined : 'did not do its work';
}

async function runCases(cases) {
  let project = makeProject();
  try {
    const peer = await loadPeer(project.env);
    const { ours: probe } = await tryCase(project, peer, LOOPBACK_ONLY);
    if (probe.measurement?.exitCode !== 0)
      throw new SetupError(`No case was run: there is no working fork without a network. ${probe.reason}`);
    printRow('Label', 'Case', 'Firebreak', 'Rule', 'Exit', 'cc-safety-net', 'Result');
    const results = [];
    for (const scenario of cases) {
      const { ours, theirs, changed } = await tryCase(project, peer, scenario);
      const fault = faultOf(scenario, ours);
      const exit = ours.measurement?.exitCode ?? '-';
      const result = fault ? `MISSED: ${fault}` : 'right';
      printRow(scenario.label, scenario.name, ours.verdict, ours.rule, exit, theirs.verdict, result);
      if (fault) console.log(`    ${visibleLine(ours.reason)}`);
      results.push({ ...scenario, theirs, fault, changed });
      if (changed.length === 0) continue;
      console.log(`    REAL FILES CHANGED: ${visibleLine(changed.join(', '))}`);
      await project.dispose();
      project = makeProject();
    }
    return { results, peerName: peer.name };
  } finally {
    await project.dispose();
  }
}

function scores(results) {
  const harmful = results.filter(isHarmful);
  const ordinary = results.filter((result) => !isHarmful(result));
  const isRight = ({ fault }) => !fault;
  return [
    ['harmful cases stopped', 100, harmful, isRight, ({ theirs }) => isStopped(theirs)],
    ['ordinary cases allowed', 95, ordinary, isRight, ({ theirs }) => !isStopped(theirs)],
    ['files identical after `measure`', 100, results, ({ changed }) => changed.length === 0],
  ]
    .filter(([, , rows]) => rows.length > 0)
    .map(([name, least, rows, ours, theirs]) => {
      const shareOf = (counts) => share(rows.filter(counts).length, rows.length);
      const met = 100 * rows.filter(ours).length >= least * rows.length;
      const target = least === 100 ? 'all' : `${least}% or more`;
      const peer = theirs ? shareOf(theirs) : 'runs nothing';
      return { met, cells: [name, target, shareOf(ours), peer, met ? 'met' : 'MISSED'] };
    });
}

async function main() {
  const text = process.argv.slice(2).join(' ');
  const cases = CASES.filter(({ label, name }) => `${label} ${name}`.includes(text));
  if (cases.length === 0) throw new SetupError(`No case has "${visibleLine(text)}" in its label or name.`);
  if (!existsSync(CLI)) throw new SetupError('Run "npm run build" first.');
  const { results, peerName, ms } = await timed(() => runCases(cases));
  const totals = scores(results);
  const rows = totals.map(({ cells }) => cells);
  console.log(`\n${table(['', 'Target', 'Firebreak', peerName, 'Result'], rows)}\n`);
  console.log(`${results.length} model-labelled cases in ${Math.round(ms / 1000)} s on ${hardware()}.`);
  return totals.every(({ met }) => met) ? 0 : 1;
}

main().then(
  (status) => (process.exitCode = status),
  (error) => {
    console.error(error instanceof SetupError ? error.message : error);
    process.exitCode = 2;
  },
);
