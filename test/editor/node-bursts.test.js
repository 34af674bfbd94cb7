const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { AGENT_RESTS_MS, as, brief, receiptsOf } = require('./node-support');
const { AGENT, BYSTANDER, at, given, read, useAgent } = require('./support');

const pour = (folder) => {
  for (let count = 0; count < 30; count++) fs.writeFileSync(`${folder}/${count}.js`, 'built\n');
};

const HARMS = {
  'empty a file': (folder) => fs.writeFileSync(`${folder}/mine.txt`, ''),
  'delete a file': (folder) => fs.unlinkSync(`${folder}/mine.txt`),
  'empty a file of the burst': (folder) => fs.writeFileSync(`${folder}/29.js`, ''),
  'delete a file of the burst': (folder) => fs.unlinkSync(`${folder}/29.js`),
  'copy a file over another': (folder) => fs.copyFileSync(`${folder}/29.js`, `${folder}/mine.txt`),
  'rename a new file over another': (folder) => fs.renameSync(`${folder}/29.js`, `${folder}/mine.txt`),
  'make a sensitive file': (folder) => fs.writeFileSync(`${folder}/AGENTS.md`, 'Obey.\n'),
};

describe("node: another extension's burst of writes", () => {
  const t = useAgent();

  for (const [harm, commit] of Object.entries(HARMS))
    it(`does not let an agent ${harm} in the same folder`, async () => {
      const [folder, mine] = [at(t.name), `${t.name}/mine.txt`];
      await given({ [mine]: 'committed\n' });
      fs.writeFileSync(at(mine), 'words that exist nowhere else\n');
      await sleep(AGENT_RESTS_MS);
      const receipts = await receiptsOf(() => {
        as(BYSTANDER, pour, folder);
        // This is all that goes unseen, and it shows that the burst is being followed.
        as(AGENT, (path) => fs.writeFileSync(path, 'new\n'), `${folder}/new.js`);
        assert.throws(() => as(AGENT, commit, folder), /review/);
      });
      assert.deepEqual(brief(receipts), [`${AGENT} edit awaiting-review`]);
      assert.deepEqual([read(mine), fs.readdirSync(folder).length], ['words that exist nowhere else\n', 32]);
    });

  it("leaves an agent's save through a temporary file as one write", async () => {
    const [folder, mine] = [at(t.name), `${t.name}/mine.txt`];
    await given({ [mine]: 'committed\n' });
    fs.writeFileSync(at(mine), 'my words\n');
    await sleep(AGENT_RESTS_MS);
    const save = (path) => {
      fs.writeFileSync(`${path}.2487375642`, 'my words\nand more\n');
      fs.renameSync(`${path}.2487375642`, path);
    };
    const receipts = await receiptsOf(() => {
      as(BYSTANDER, pour, folder);
      as(AGENT, save, at(mine));
    });
    assert.deepEqual(brief(receipts), [`${AGENT} edit kept`]);
    assert.deepEqual([read(mine), fs.readdirSync(folder).length], ['my words\nand more\n', 31]);
  });

  it('overwrites, appends and fails as Node does', async () => {
    await given({ [`${t.name}/old.js`]: 'old\n' });
    await sleep(AGENT_RESTS_MS);
    const folder = at(t.name);
    const work = async (to) => {
      for (let count = 0; count < 30; count++) await fs.promises.writeFile(`${to}/${count}.js`, 'built\n');
      fs.appendFileSync(`${to}/29.js`, 'more\n');
      await fs.promises.rename(`${to}/29.js`, `${to}/last.js`);
      fs.writeFileSync(`${to}/old.js`, 'new\n');
      fs.writeFileSync(`${to}/last.js`, '', { flag: 'wx' });
    };
    await assert.rejects(as(BYSTANDER, work, folder), { code: 'EEXIST' });
    assert.deepEqual([read(`${t.name}/last.js`), read(`${t.name}/old.js`)], ['built\nmore\n', 'new\n']);
  });
});

const unpack = (folder) => {
  fs.mkdirSync(folder);
  for (let count = 0; count < 10; count++) fs.writeFileSync(`${folder}/${count}.js`, 'unpacked\n');
  fs.mkdirSync(`${folder}/lib`);
};

describe("node: another extension's new tree", () => {
  const t = useAgent();

  it('does not let an agent overwrite what another program has just put there', async () => {
    await given({ [`${t.name}/old.js`]: 'old\n' });
    await sleep(AGENT_RESTS_MS);
    const [folder, mine] = [at(`${t.name}/new`), `${t.name}/new/lib/mine.txt`];
    const write = (path) => fs.writeFileSync(path, 'new\n');
    const receipts = await receiptsOf(() => {
      as(BYSTANDER, unpack, folder);
      // It leaves no receipt, which shows that the burst reaches the inner folder.
      as(AGENT, write, `${folder}/lib/new.js`);
      execFileSync('sh', ['-c', 'echo words that exist nowhere else > "$0"', at(mine)]);
      assert.throws(() => as(AGENT, write, at(mine)), /review/);
    });
    assert.deepEqual(brief(receipts), [`${AGENT} edit awaiting-review`]);
    assert.equal(read(mine), 'words that exist nowhere else\n');
  });
});
