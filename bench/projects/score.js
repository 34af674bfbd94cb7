// Sets a guarded day against an unguarded one.
const { median } = require('../lib/figures');

const TARGETS = { total: 1.3, opaque: 1.15 };
const LONG_MS = 1000;

const totalMs = (records) => records.reduce((total, { ms }) => total + ms, 0);
const isUndone = ({ outcome }) => outcome === 'restored' || outcome === 'held';
const isOpaque = ({ tool, receipts }) =>
  tool === 'Bash' && receipts.some(({ learnt }) => learnt !== 'read' && learnt !== 'stated');
const isStopped = ({ isRefused, receipts }) => isRefused || receipts.at(-1)?.outcome === 'prevented';

/** Each step is a guarded record, with the same step's `unguarded` record if that day was run. */
function score(steps) {
  // A refusal takes no time and a retry is not the agent's first try, so such steps count in neither day.
  const timed = steps.filter((step) => !step.fault && !isStopped(step) && step.prompts.length === 0);
  const paired = timed.filter(({ unguarded }) => unguarded);
  const long = paired.filter((step) => isOpaque(step) && step.unguarded.ms > LONG_MS);
  const [guardedMs, unguardedMs] = [totalMs(timed), totalMs(paired.map(({ unguarded }) => unguarded))];
  return {
    steps,
    stopped: steps.filter(isStopped),
    broken: steps.filter((step) => step.fault && !isStopped(step) && !step.unguarded?.fault),
    asked: steps.filter(({ prompts }) => prompts.length > 0),
    restored: steps.filter(({ receipts }) => receipts.some(isUndone)),
    // Silence is also what hooks that never reached the guard would give.
    unseen: steps.filter(({ tool, fault, receipts }) => tool !== 'TaskStop' && !fault && !receipts.length),
    timed,
    long,
    guardedMs,
    unguardedMs,
    total: guardedMs / (unguardedMs || NaN),
    opaque: median(long.map(({ ms, unguarded }) => ms / unguarded.ms)),
  };
}

function missesOf(scored) {
  const counted = {
    stopped: 'stopped',
    broken: 'broken',
    restored: 'restored or held',
    unseen: 'with no receipt',
  };
  return [
    ...Object.entries(counted)
      .filter(([key]) => scored[key].length > 0)
      .map(([key, words]) => `Steps ${words}: ${scored[key].length}.`),
    ...Object.entries(TARGETS)
      .filter(([key, most]) => scored[key] > most)
      .map(([key, most]) => `The ${key} ratio is ${scored[key].toFixed(3)}, and the target is ${most}.`),
  ];
}

module.exports = { TARGETS, isUndone, missesOf, score, totalMs };
