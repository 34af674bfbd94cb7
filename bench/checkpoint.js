// What checkpoints cost in large workspaces, beside a shadow Git repository; and what a long ledger costs.
require('tsx/cjs');
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { Ledger } = require('../src/guard/receipts/ledger.ts');
const { Project, until } = require('../test/support/project');
const { hardware, median, table, timed } = require('./lib/figures');
const { claudeHooks } = require('./lib/hooks');
const { fillWorkspace } = require('./lib/large-workspace');

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000];
const COMMANDS = 15;
const MEMORY_MB = 300;
/** Neither Git nor Firebreak trusts the time of a file that has only just been written. */
const SETTLE_MS = 3000;

const time = async (work) => (await timed(async () => void (await work()))).ms;
const ms = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
const compared = (name, ours, theirs, target) => ({
  cells: [name, ms(ours), ms(theirs), (ours / theirs).toFixed(2), `${target} or less`],
  met: ours / theirs <= target,
});

async function workspaceOf(files) {
  const project = new Project();
  try {
    fillWorkspace(project, files);
    project.sh('git config gc.auto 0 && git add . && git commit -qm files && git gc -q && sync');
    const shadow = `git --git-dir=${join(project.base, 'shadow')} --work-tree=. -c gc.auto=0`;
    const commit = () => project.sh(`${shadow} add -A && ${shadow} commit -q --allow-empty -m checkpoint`);
    project.sh(`${shadow} init -q`);
    const hook = claudeHooks(project);
    const { pid } = await project.call('status');
    await sleep(SETTLE_MS);

    const firstCommit = await time(commit);
    project.sh('sync');
    const firstSnapshot = await time(async () => {
      await hook('Stop');
      await until(async () => (await project.call('status')).checkpoints.state === 'ready');
    });
    assert.ok((await project.call('status')).checkpoints.paths > files);

    const [ours, theirs] = [[], []];
    for (let round = 0; round <= COMMANDS; round++) {
      const target = `packages/p0/m0/f${round}.js`;
      const command = `sed -i s/value/amount/ ${target}`;
      const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: `call-${round}` };
      const before = await time(commit);
      const pre = await time(() => assert.equal(hook('PreToolUse', call).denied, undefined));
      project.sh(command);
      ours.push(pre + (await time(() => hook('PostToolUse', call))));
      theirs.push(before + (await time(commit)));
      const { receipts } = await project.call('receipts', { limit: 1 });
      assert.deepEqual(receipts[0].kept, [project.path(target)]);
    }
    const peak = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
    const size = `${files.toLocaleString('en')} files`;
    return [
      compared(`First snapshot, ${size}`, firstSnapshot, firstCommit, 0.5),
      compared(`One command, ${size}`, median(ours.slice(1)), median(theirs.slice(1)), 1),
      {
        cells: [`Guard's peak memory, ${size}`, `${peak.toFixed(0)} MB`, '', '', `under ${MEMORY_MB} MB`],
        met: peak < MEMORY_MB,
      },
    ];
  } finally {
    await project.dispose();
  }
}

/** A real receipt, filed again and again under new ids, with the guard stopped. */
async function projectWithReceipts(count) {
  const project = new Project();
  const { id } = await project.perform(['write', 'src/first.js', 'first\n']);
  const receipt = await project.call('receipt', { id });
  await project.killGuard();
  const ledger = new Ledger(project.workspace.stateDir);
  ledger.append(...Array.from({ length: 99 }, (_, n) => ({ ...receipt, id: `first${n}` })));
  for (let made = 100; made < count; made += 100)
    ledger.append(...Array.from({ length: 100 }, (_, n) => ({ ...receipt, id: `more${made + n}` })));
  assert.equal((await project.call('verify')).entries, count);
  return project;
}

async function longLedger() {
  const projects = [await projectWithReceipts(100_000), await projectWithReceipts(100)];
  try {
    const times = projects.map(() => ({ decision: [], page: [] }));
    for (let round = 0; round < 100; round++) {
      for (const [position, project] of projects.entries()) {
        const decide = async () =>
          assert.equal((await project.perform(['write', 'src/new.js', `${round}\n`])).outcome, 'kept');
        const page = async () => {
          await project.call('status');
          assert.equal((await project.call('receipts', { limit: 50 })).receipts.length, 50);
        };
        times[position].decision.push(await time(decide));
        times[position].page.push(await time(page));
      }
    }
    const [long, short] = times;
    return [
      compared('An edit, decided and written', median(long.decision), median(short.decision), 2),
      compared("The panel's first page", median(long.page), median(short.page), 2),
    ];
  } finally {
    for (const project of projects) await project.dispose();
  }
}

async function main() {
  const checkpoints = [];
  for (const files of SIZES) checkpoints.push(...(await workspaceOf(files)));
  const ledger = await longLedger();
  const print = (header, rows) =>
    console.log(
      `${table(
        ['', ...header, 'Ratio', 'Target', 'Result'],
        rows.map(({ cells, met }) => [...cells, met ? 'met' : 'MISSED']),
      )}\n`,
    );
  print(['Firebreak', 'Shadow Git'], checkpoints);
  print(['100,000 receipts', '100 receipts'], ledger);
  console.log(hardware());
  process.exitCode = [...checkpoints, ...ledger].every(({ met }) => met) ? 0 : 1;
}

void main();
