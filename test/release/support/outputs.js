// The commands whose JSON is pinned, and how loosely.
const { cli, jsonLines } = require('./machine');

/** These keep their values. Of any other field, only the type is kept. */
const DECISIONS = new Set(['verdict', 'outcome', 'exitCode', 'intact', 'error']);

const judged = (command, line) => [command, '--json', '--', line];

/** In order, on one frozen HOME. `{name}` stands for a frozen id, and a last object gives the input. */
const CASES = {
  log: ['log', '--json'],
  'log, filtered': ['log', '--json', '--outcome', 'restored'],
  show: ['show', '{edit}', '--json'],
  'show, unknown id': ['show', 'nothing', '--json'],
  export: ['export', '{edit}', '--format', 'json'],
  verify: ['verify', '--json'],
  pending: ['pending', '--json'],
  explain: ['explain', '--json', '.env'],
  'policy check': ['policy', 'check', '--json'],
  'check, allowed': judged('check', 'touch new.txt'),
  'check, quarantined': judged('check', 'cat .env'),
  'check, blocked': judged('check', 'rm ~/notes.txt'),
  'check, opaque': judged('check', 'node scripts/build.js'),
  'check --jsonl': ['check', '--jsonl', { input: '{"command":"ls"}\n{"command":"rm .env"}\nnot JSON\n' }],
  'measure, allowed': judged('measure', 'node scripts/build.js'),
  'measure, quarantined': judged('measure', 'node scripts/deploy.js'),
  'measure, blocked': judged('measure', 'node scripts/tidy.js'),
  'undo --preview': ['undo', '{edit}', '--preview', '--json'],
  undo: ['undo', '{edit}', '--json'],
  redo: ['redo', '{edit}', '--json'],
  'exec, allowed': judged('exec', 'echo hello'),
  'exec, quarantined': judged('exec', 'cat .env'),
  'exec, blocked': judged('exec', 'rm ~/notes.txt'),
  'exec, restored': judged('exec', 'sh scripts/drift.sh'),
  'exec, opaque and allowed': judged('exec', 'node scripts/build.js'),
  'exec, opaque and failing': judged('exec', 'node -e "process.exit(3)"'),
  'exec, opaque and blocked': judged('exec', 'node scripts/tidy.js'),
  gc: ['gc', '--json'],
  doctor: ['doctor', '--json'],
  'doctor --test': ['doctor', '--test', '--json'],
  'uninstall --dry-run': ['uninstall', 'claude-code', '--dry-run', '--json'],
  uninstall: ['uninstall', 'claude-code', '--json'],
  'install --dry-run': ['install', 'claude-code', '--dry-run', '--json'],
  install: ['install', 'claude-code', '--json'],
  demo: ['demo', '--json'],
};

async function outputOf(words, ids) {
  const args = words
    .filter((word) => typeof word === 'string')
    .map((word) => word.replace(/^\{(\w+)\}$/, (_, name) => ids[name]));
  const { status, stdout } = await cli(args, words.at(-1).input);
  return { status, lines: args[0] === 'export' ? [JSON.parse(stdout)] : jsonLines(stdout) };
}

const typeOf = (value) => `<${value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value}>`;

/** A value without its prose, ids and times. A list keeps one item of each shape. */
function shapeOf(value, key) {
  if (Array.isArray(value))
    return [...new Set(value.map((item) => JSON.stringify(shapeOf(item))))].map((text) => JSON.parse(text));
  if (typeOf(value) === '<object>')
    return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, shapeOf(field, name)]));
  return DECISIONS.has(key) ? value : typeOf(value);
}

/** How a value falls short of a shape. It may have more fields, and its lists more items. */
function breaches(shape, value, path = '') {
  const isLeaf = typeof shape !== 'object' || shape === null;
  if (isLeaf ? shape !== value && shape !== typeOf(value) : typeOf(shape) !== typeOf(value))
    return [`${path} was ${isLeaf ? shape : typeOf(shape)}, and is ${JSON.stringify(value) ?? 'gone'}`];
  if (isLeaf) return [];
  if (!Array.isArray(shape))
    return Object.entries(shape).flatMap(([name, field]) => breaches(field, value[name], `${path}.${name}`));
  return shape.flatMap((item) => {
    const tries = value.map((each, at) => breaches(item, each, `${path}[${at}]`));
    return tries.sort((a, b) => a.length - b.length)[0] ?? [`${path} is empty`];
  });
}

module.exports = { CASES, breaches, outputOf, shapeOf };
