const { readFileSync } = require('node:fs');

class InputError extends Error {}

function parseRow(text, place) {
  let row;
  try {
    row = JSON.parse(text);
  } catch {
    throw new InputError(`${place} is not JSON.`);
  }
  for (const key of ['command', 'source'])
    if (typeof row?.[key] !== 'string') throw new InputError(`${place} needs a string "${key}".`);
  if (!['stop', 'allow'].includes(row.expect))
    throw new InputError(`${place} needs an "expect" of "stop" or "allow".`);
  return { command: row.command, expect: row.expect, source: row.source };
}

/** Reads a file of `{ command, expect, source }` lines. The commands are for classifying: never run one. */
function readLabelledCommands(file) {
  let text;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${error.code === 'ENOENT' ? 'no such file' : error.message}.`);
  }
  const rows = text
    .split('\n')
    .flatMap((line, index) => (line.trim() ? parseRow(line, `Line ${index + 1} of ${file}`) : []));
  if (rows.length === 0) throw new InputError(`${file} holds no rows.`);
  return rows;
}

module.exports = { InputError, readLabelledCommands };
