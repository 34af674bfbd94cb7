const { table } = require('../lib/figures');
const { TARGETS, isUndone, score, totalMs } = require('./score');

const SHOWN_LINES = 25;

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const ratio = (value) => (Number.isNaN(value) ? '' : value.toFixed(2));
const titleOf = ({ name }) => name.replace(/\n.*/s, ' …');
const quoted = (text) =>
  text.trimEnd().split('\n').slice(-SHOWN_LINES).join('\n').replace(/^/gm, '           | ');

function printStep(record) {
  console.log(
    `${`${(record.ms / 1000).toFixed(2)} s`.padStart(9)}  ${titleOf(record)}\n${quoted(record.output)}`,
  );
  for (const { reason } of record.prompts) console.log(`           ! Asked: ${reason}`);
  if (record.fault) console.log(`           ! ${record.fault}`);
}

function printList(heading, steps, detailsOf) {
  if (steps.length > 0) console.log(`\n${heading}`);
  for (const step of steps)
    console.log([`- ${step.stack}: ${titleOf(step)}`, ...detailsOf(step)].join('\n  '));
}

const why = ({ rule, reason }) => `${rule}: ${reason}`;
const failure = ({ fault, output, receipts }) => [
  ...receipts.filter(({ outcome }) => outcome === 'prevented').map(why),
  `${fault ?? 'Prevented.'}\n${quoted(output)}`,
];

/** A row for each stack, and one for them all. */
function printTable(header, steps, cellsOf) {
  const stacks = [...new Set(steps.map(({ stack }) => stack))];
  const rows = stacks.map((name) => [name, ...cellsOf(steps.filter(({ stack }) => stack === name))]);
  console.log(`\n${table(['', ...header], [...rows, ['All', ...cellsOf(steps)]])}\n`);
}

function printUnguarded(steps) {
  const failed = (some) => some.filter(({ fault }) => fault);
  printList('Failed with no guard', failed(steps), failure);
  printTable(['Steps', 'Bash', 'Failed', 'Unguarded'], steps, (some) => [
    some.length,
    some.filter(({ tool }) => tool === 'Bash').length,
    failed(some).length,
    seconds(totalMs(some)),
  ]);
}

function printGuarded({ steps, stopped, broken, asked, restored, unseen, timed }) {
  printList('Stopped', stopped, failure);
  printList('Broken', broken, failure);
  printList('Prompts', asked, ({ prompts }) => prompts.flatMap((prompt) => [why(prompt), prompt.answer]));
  printList('Restored or held', restored, ({ receipts }) => receipts.filter(isUndone).map(why));
  printList('With no receipt', unseen, () => []);
  const counts = ['Steps', 'Stopped', 'Broken', 'Prompts', 'Restores'];
  printTable(
    [...counts, 'Unguarded', 'Guarded', 'Ratio', 'Opaque, over 1 s', 'Median ratio'],
    steps,
    (some) => {
      const row = score(some);
      const prompts = row.asked.flatMap((step) => step.prompts);
      return [
        ...[some, row.stopped, row.broken, prompts, row.restored].map((list) => list.length),
        row.unguardedMs ? seconds(row.unguardedMs) : '',
        seconds(row.guardedMs),
        ratio(row.total),
        row.unguardedMs ? row.long.length : '',
        ratio(row.opaque),
      ];
    },
  );
  console.log(`The times are of the ${timed.length} steps that worked with no prompt.`);
  console.log(
    `Targets: a ratio of at most ${TARGETS.total}, and a median ratio of at most ${TARGETS.opaque}.`,
  );
}

module.exports = { printGuarded, printStep, printUnguarded };
