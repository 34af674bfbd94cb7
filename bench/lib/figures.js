// Timing, summing up and printing, for every benchmark.
const { availableParallelism, cpus, totalmem, type } = require('node:os');

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Gives the work's result with `ms`, the time that it took. */
async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { ...result, ms: performance.now() - started };
}

const share = (count, total) => `${((100 * count) / total).toFixed(2)}% (${count} of ${total})`;

const milliseconds = (ms) => `${ms.toFixed(2)} ms`;

/** A Markdown table, padded so that it also reads well in a terminal. */
function table(header, rows) {
  const widths = header.map((_, column) =>
    Math.max(...[header, ...rows].map((row) => `${row[column]}`.length)),
  );
  const line = (cells) => `| ${cells.map((cell, column) => `${cell}`.padEnd(widths[column])).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

function hardware() {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  return `${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, ${type()}, Node ${process.version}`;
}

module.exports = { hardware, median, milliseconds, share, table, timed };
