// `node test/release/freeze.js BUILD` uses a built checkout as a person would, and keeps what it leaves
// in test/release/VERSION. Run it once for a release: freezing a later build would hide what it broke.
const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { homedir } = require('node:os');
const { join, resolve } = require('node:path');
const { ROOT, SetupError, runMain } = require('../../scripts/lib/project');
const { isInside, runInside } = require('./support/namespace');

runMain(async () => {
  if (!process.argv[2]) throw new SetupError('Usage: node test/release/freeze.js BUILD');
  const build = resolve(process.argv[2]);
  return isInside() ? freeze(build) : runInside([__filename, build], [build]);
});

async function freeze(build) {
  const { NODE, install, serve, snapshot, stopGuard, thaw } = require('./support/machine');
  const { declarationsIn } = require('./support/declarations');
  const { CASES, outputOf, shapeOf } = require('./support/outputs');
  const { surfaceOf } = require('./support/surface');

  const { version } = require(join(build, 'package.json'));
  install(build, version);
  // A copy, since the launcher would record where a link leads.
  fs.copyFileSync(process.execPath, NODE);
  await serve();
  const ids = await useIt().finally(stopGuard);
  const home = snapshot();
  for (const [name, { text, base64 = '' }] of Object.entries(home))
    for (const path of [ROOT, build, homedir()])
      assert.ok(!(text ?? Buffer.from(base64, 'base64')).includes(path), `${name} names ${path}`);

  thaw(home);
  const outputs = {};
  let surface;
  try {
    surface = await surfaceOf(build);
    for (const [name, words] of Object.entries(CASES)) {
      const { status, lines } = await outputOf(words, ids);
      assert.ok(lines.length > 0, `${name} printed nothing`);
      outputs[name] = { status, lines: lines.map((line) => shapeOf(line)) };
    }
  } finally {
    await stopGuard();
  }

  const folder = join(__dirname, version);
  const save = (name, text) => fs.writeFileSync(join(folder, name), `${text}\n`);
  const entryPerLine = (object) =>
    `{\n${Object.entries(object)
      .map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)}`)
      .join(',\n')}\n}`;
  fs.mkdirSync(folder, { recursive: true });
  save('home.json', entryPerLine(home));
  save('outputs.json', entryPerLine(outputs));
  save('ids.json', entryPerLine(ids));
  save('surface.json', JSON.stringify(surface, null, 2));
  fs.copyFileSync(declarationsIn(build), join(folder, 'api.d.ts'));
}

/** Fills HOME, and gives the ids of the receipts that the tests name. */
async function useIt() {
  const { AGENTS, callOf } = require('./support/agents');
  const { HOME, STATE, exits, list, ok, pathOf, read, sh, write } = require('./support/machine');
  const { FILES, HELD_AGENT, POLICY, REMEMBERED, WAITING } = require('./support/scenario');
  const ids = {};
  const note = async (name, outcome) => {
    const receipt = (await list('log')).at(-1);
    assert.equal(receipt.outcome, outcome, `${name}: ${receipt.reason}`);
    return (ids[name] = receipt.id);
  };
  const writing = (path, content) =>
    callOf('claude-code', { tool: 'Write', input: { file_path: pathOf(path), content } });

  for (const [path, content] of Object.entries(FILES)) write(path, content);
  assert.equal((await sh('git init -q --template= && git add . && git commit -qm start')).status, 0);
  write(join(STATE, 'policy.yaml'), POLICY);
  for (const agent of Object.keys(AGENTS)) await ok('install', agent);
  const codexHooks = join(HOME, AGENTS.codex.file);
  write('../.codex/config.toml', codexTrust(codexHooks, JSON.parse(read(codexHooks)).hooks));

  // Drift in a new commit cannot be put back, so it holds the agent.
  await callOf(HELD_AGENT, { command: 'sh scripts/commit.sh' }).make();
  await note('held', 'held');

  const edit = writing('src/app.js', 'edited\n');
  assert.ok(await edit.isAllowed());
  write('src/app.js', 'edited\n');
  await edit.fire('PostToolUse');
  await note('edit', 'kept');
  await callOf('codex', { command: 'rm docs/guide.md' }).make();
  await note('deletion', 'kept');
  await callOf('cursor', { command: 'sh scripts/drift.sh' }).make();
  await note('restored', 'restored');
  await callOf('copilot', { command: 'node scripts/tidy.js' }).make();
  await note('blocked', 'prevented');

  for (const [name, command] of Object.entries(REMEMBERED)) {
    await exits(126, 'exec', '--', command);
    await ok('approve', await note(name, 'awaiting-review'), '--remember');
    // Uses up the one retry that an approval admits, so that only the memory can let it through again.
    await ok('exec', '--', command);
  }

  await writing(WAITING.edit.path, WAITING.edit.text).isAllowed();
  await note('waitingEdit', 'awaiting-review');
  await callOf('claude-code', { command: WAITING.hookCommand }).make();
  await note('waitingHookCommand', 'awaiting-review');
  await exits(126, 'exec', '--', WAITING.execCommand);
  await note('waitingExecCommand', 'awaiting-review');
  return ids;
}

/** What Codex records once the person has trusted the hooks with /hooks. */
function codexTrust(file, events) {
  const record = ([event, [{ hooks }]]) => {
    const label = event.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
    const [{ command, onFailure, timeout, type }] = hooks;
    const identity = { event_name: label, hooks: [{ async: false, command, onFailure, timeout, type }] };
    const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex');
    return `[hooks.state."${file}:${label}:0:0"]\ntrusted_hash = "sha256:${hash}"\n`;
  };
  return Object.entries(events).map(record).join('\n');
}
