const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { promisify } = require('node:util');
const { as, asAgent, brief, folderOf, guardAfresh, receiptsOf, restoring } = require('./node-support');
const { AGENT, BYSTANDER, at, given, read, useAgent, usePolicy, workspace } = require('./support');

const fs = process.getBuiltinModule('node:fs');

/** Real libraries that patch `fs` for everybody. Each gives the way to undo that. */
const PATCHERS = {
  'graceful-fs': () => {
    require('graceful-fs').gracefulify(require('fs'));
    return () => {};
  },
  'mock-fs': () => {
    require('mock-fs');
    return () => {};
  },
  OpenTelemetry: () => {
    const instrumentation = new (require('@opentelemetry/instrumentation-fs').FsInstrumentation)();
    require('fs');
    require('fs/promises');
    return () => instrumentation.disable();
  },
  'fs-monkey': () => {
    const functions = Object.fromEntries(
      Object.entries(require('fs')).filter(
        ([name, value]) => typeof value === 'function' && /^[a-z]/.test(name),
      ),
    );
    return require('fs-monkey').patchFs({ ...functions, promises: require('fs').promises }, require('fs'));
  },
};

/** Each is given a folder that holds `inner/a.txt`. */
const CALLS = [
  (folder) => fs.writeFileSync(`${folder}/inner/a.txt`, ''),
  (folder) => fs.promises.writeFile(`${folder}/inner/a.txt`, ''),
  (folder) => require('node:util').promisify(fs.writeFile)(`${folder}/inner/a.txt`, ''),
  (folder) => fs.rmSync(folder, { recursive: true }),
  (folder) => fs.promises.rm(folder, { recursive: true }),
  (folder) => require('node:util').promisify(fs.rm)(folder, { recursive: true }),
  (folder) => require('fs-extra').remove(folder),
];

describe('node: a library that patches fs for everybody', () => {
  const t = useAgent();
  beforeEach(guardAfresh);
  after(guardAfresh);

  async function refusesOnlyTheAgent() {
    const folder = join(workspace.stateHome, t.name);
    for (const call of CALLS) {
      fs.mkdirSync(join(folder, 'inner'), { recursive: true });
      fs.writeFileSync(join(folder, 'inner', 'a.txt'), 'mine');
      await assert.rejects(asAgent(call, folder), { code: 'FIREBREAK_REFUSED' }, String(call));
      assert.equal(fs.readFileSync(join(folder, 'inner', 'a.txt'), 'utf8'), 'mine', String(call));
      await as(BYSTANDER, call, folder);
    }
    const readSecret = (path) => fs.promises.readFile(path, 'utf8');
    await assert.rejects(asAgent(readSecret, at(`${t.name}/.env`)), { code: 'FIREBREAK_REFUSED' });
    assert.equal(await as(BYSTANDER, readSecret, at(`${t.name}/.env`)), 'TOKEN=abcdef123456\n');
  }

  for (const [name, patch] of Object.entries(PATCHERS))
    for (const patcher of [BYSTANDER, AGENT])
      it(`refuses only the agent once ${patcher} has used ${name}, during the patch and after it`, async () => {
        await given({ [`${t.name}/.env`]: 'TOKEN=abcdef123456\n' });
        await usePolicy({ review: { wait: 0 } });
        await restoring(async () => {
          const undo = as(patcher, patch);
          try {
            await refusesOnlyTheAgent();
            const write = (path) => fs.promises.writeFile(path, 'b');
            const receipts = await receiptsOf(() => asAgent(write, at(`${t.name}/b.txt`)));
            assert.deepEqual([brief(receipts), read(`${t.name}/b.txt`)], [[`${AGENT} edit kept`], 'b']);
          } finally {
            undo();
          }
          await refusesOnlyTheAgent();
        });
      });
});

describe("node: a patch of fs that comes before Node's first removal of a tree", () => {
  let base;
  beforeEach(() => (base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'removal-')))));
  afterEach(() => fs.rmSync(base, { recursive: true }));

  for (const [name, patch] of Object.entries(PATCHERS))
    for (const patcher of ['agent', 'other'])
      for (const isEarly of [true, false])
        it(`proposes only the agent's removals, once each: the ${patcher}'s ${name}, ${isEarly ? 'before' : 'after'} guarding begins`, async () => {
          const folders = { agent: folderOf(AGENT), other: folderOf(BYSTANDER) };
          const given = JSON.stringify({ folders, patch: String(patch), patcher, isEarly, base });
          const { stdout } = await promisify(execFile)(
            process.execPath,
            ['--require', require.resolve('tsx/cjs'), require.resolve('./first-removal'), given],
            { env: { ELECTRON_RUN_AS_NODE: '1', TMPDIR: tmpdir() } },
          );
          const results = JSON.parse(stdout);
          assert.equal(results.length, 10);
          const expected = results.map(({ who, path }) => ({
            who,
            path,
            proposed: who === 'agent' ? [{ op: 'delete', path }] : [],
            isLeft: false,
          }));
          assert.deepEqual(results, expected);
        });
});
