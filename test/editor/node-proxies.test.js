const assert = require('node:assert/strict');
const { join } = require('node:path');
const { mock } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');
const {
  AGENT_RESTS_MS,
  as,
  brief,
  guardAfresh,
  guardOnly,
  receiptsOf,
  restoring,
} = require('./node-support');
const { AGENT, BYSTANDER, at, closeRun, given, read, useAgent, workspace } = require('./support');

/** An unguarded extension that only one test uses, since what that test does to it lasts. */
const LENDER = 'firebreak-tests.esm-like';

const TRUST_ENDS_MS = 150;

const fs = process.getBuiltinModule('node:fs');
const fsOf = (id, name = 'node:fs') => as(id, (module) => require(module), name);
const write = (module, path) => module.writeFileSync(path, 'new\n');
const gracefulify = () => require('graceful-fs').gracefulify(require('node:fs'));

/** The bystander's proxy, trusted for as long as nothing but time would end that. */
async function trustedProxy() {
  await guardAfresh();
  const proxy = fsOf(BYSTANDER);
  mock.timers.enable({ apis: ['setTimeout'] });
  as(BYSTANDER, (module, path) => module.readFileSync(path), proxy, __filename);
  mock.timers.reset();
  return proxy;
}

const SAVES = {
  write: (path) => require('node:util').promisify(require('node:fs').writeFile)(path, 'new\n'),
  stream: (path) =>
    require('node:stream/promises').pipeline(['new\n'], require('node:fs').createWriteStream(path)),
  'stream from the class': (path) =>
    require('node:stream/promises').pipeline(['new\n'], new (require('node:fs').WriteStream)(path)),
};

describe("node: another extension's proxy of fs", () => {
  const t = useAgent();
  const forbidden = () => join(workspace.stateHome, t.name);
  afterEach(() => fs.rmSync(forbidden(), { force: true, recursive: true }));

  it('is one object under every name, and a guarded extension gets none', () => {
    const proxy = fsOf(BYSTANDER);
    assert.notEqual(proxy, fs);
    assert.equal(fsOf(BYSTANDER, 'fs'), proxy);
    assert.equal(fsOf(BYSTANDER, 'fs/promises'), proxy.promises);
    assert.equal(fsOf(AGENT), fs);
    assert.equal(fsOf(AGENT, 'fs/promises'), fs.promises);
  });

  it("looks like Node's module", () => {
    const shapeOf = (module) =>
      Reflect.ownKeys(module).map((key) => {
        const { value, get, set, ...flags } = Object.getOwnPropertyDescriptor(module, key);
        assert.equal(module[key]?.name, (value ?? get?.())?.name);
        return [key, flags, Boolean(get), Boolean(set), typeof value, value?.name, value?.length];
      });
    const proxy = fsOf(BYSTANDER);
    assert.deepEqual(shapeOf(proxy), shapeOf(fs));
    assert.deepEqual(shapeOf(proxy.promises), shapeOf(fs.promises));
    for (const name of ['ReadStream', 'Stats', 'constants', 'statSync']) assert.equal(proxy[name], fs[name]);
  });

  it('works and fails as Node does, with no receipt', async () => {
    await given({ [`${t.name}/.env`]: 'KEY=1\n' });
    const work = async (folder) => {
      const [own, extra] = [require('node:fs'), require('fs-extra')];
      await extra.copy(`${folder}/.env`, `${folder}/a/b/copy`);
      await require('node:util').promisify(own.appendFile)(`${folder}/a/b/copy`, 'more\n');
      await require('node:stream/promises').pipeline(
        own.createReadStream(`${folder}/a/b/copy`),
        own.createWriteStream(`${folder}/streamed`),
      );
      await require('write-file-atomic')(`${folder}/.env`, own.readFileSync(`${folder}/streamed`));
      await own.promises.rm(`${folder}/a`, { recursive: true });
      own.unlinkSync(`${folder}/streamed`);
      own.unlinkSync(`${folder}/streamed`);
    };
    const receipts = await receiptsOf(() =>
      assert.rejects(as(BYSTANDER, work, at(t.name)), { code: 'ENOENT', syscall: 'unlink' }),
    );
    assert.deepEqual(receipts, []);
    assert.deepEqual([fs.readdirSync(at(t.name)), read(`${t.name}/.env`)], [['.env'], 'KEY=1\nmore\n']);
  });

  it("spares none of an agent's calls in the middle of heavy work", async () => {
    await given({ [`${t.name}/old.js`]: 'old\n' });
    const pour = (folder) => {
      for (let count = 0; count < 30; count++) require('node:fs').writeFileSync(`${folder}/${count}.js`, '');
    };
    await guardAfresh();
    await sleep(AGENT_RESTS_MS);
    const receipts = await receiptsOf(() => {
      as(BYSTANDER, pour, at(t.name));
      as(AGENT, write, fs, at(`${t.name}/new.js`));
    });
    assert.deepEqual(brief(receipts), [`${AGENT} edit kept`]);
  });

  it("passes a patch on to the shared module, and its undoing leaves Node's own function", () =>
    restoring(() => {
      const [proxy, real, patch] = [fsOf(BYSTANDER), fs.unlinkSync, () => {}];
      const former = proxy.unlinkSync;
      proxy.unlinkSync = patch;
      assert.deepEqual([fs.unlinkSync, proxy.unlinkSync], [patch, patch]);
      proxy.unlinkSync = former;
      assert.deepEqual([fs.unlinkSync, proxy.unlinkSync], [real, former]);
    }));

  it('gives a function that has been frozen', () => {
    const proxy = fsOf(BYSTANDER);
    assert.notEqual(proxy.truncateSync, fs.truncateSync);
    Object.defineProperty(proxy, 'truncateSync', { writable: false, configurable: false });
    assert.equal(proxy.truncateSync, fs.truncateSync);
    assert.equal(Object.getOwnPropertyDescriptor(proxy, 'truncateSync').value, fs.truncateSync);
  });

  for (const [form, save] of Object.entries(SAVES))
    it(`does not hide an agent's ${form} when graceful-fs patches Node through it`, () =>
      restoring(async () => {
        as(BYSTANDER, gracefulify);
        const [others, agents] = [BYSTANDER, AGENT].map((id) => as(id, save, forbidden()));
        await Promise.all([others, assert.rejects(agents, /tamper/)]);
      }));

  it("does not hide an agent's removal of a tree either", () =>
    restoring(async () => {
      fs.mkdirSync(join(forbidden(), 'inner'), { recursive: true });
      as(BYSTANDER, gracefulify);
      const removals = [
        (path) => fs.promises.rm(path, { recursive: true }),
        (path) => require('node:util').promisify(fs.rm)(path, { recursive: true }),
      ];
      for (const remove of removals) await assert.rejects(as(AGENT, remove, forbidden()), /tamper/);
      await as(BYSTANDER, removals[0], forbidden());
    }));

  it('is not given while no extension is guarded, and guarding can begin after graceful-fs has patched Node', async () => {
    try {
      await guardOnly([]);
      assert.equal(fsOf(BYSTANDER), fs);
      await restoring(async () => {
        as(BYSTANDER, gracefulify);
        await guardOnly([AGENT]);
        for (const save of Object.values(SAVES)) await assert.rejects(as(AGENT, save, forbidden()), /tamper/);
        await guardOnly([]);
      });
    } finally {
      await guardOnly([AGENT]);
    }
  });

  it('does not reach an agent through the cache of a require hook', () => {
    const hook = as(BYSTANDER, () => new (require('require-in-the-middle').Hook)((module) => module));
    try {
      fsOf(BYSTANDER);
      assert.equal(fsOf(AGENT), fs);
    } finally {
      hook.unhook();
    }
  });

  it("does not reach an agent through another extension's require", () => {
    const lent = as(BYSTANDER, () => require);
    assert.equal(
      as(AGENT, (load) => load('node:fs'), lent),
      fs,
    );
  });

  it('is never trusted again once an agent has been seen to use it', async () => {
    await guardAfresh();
    const lent = fsOf(LENDER);
    const byTurns = () => {
      as(LENDER, write, lent, forbidden());
      as(AGENT, write, lent, forbidden());
    };
    // This is all that escapes, and it shows that a tag spares the look.
    byTurns();
    await sleep(TRUST_ENDS_MS);
    assert.throws(() => as(AGENT, write, lent, forbidden()), /tamper/);
    assert.throws(byTurns, /tamper/);
  });

  it('is no longer trusted after a patch that was undone at once', async () => {
    const patchBriefly = (module) => {
      const former = module.writeFileSync;
      const patch = (module.writeFileSync = (...args) => former(...args));
      module.writeFileSync = former;
      return patch;
    };
    const writeFileSync = as(BYSTANDER, patchBriefly, await trustedProxy());
    assert.throws(() => as(AGENT, write, { writeFileSync }, forbidden()), /tamper/);
  });

  it('leaves the calls of an extension that is guarded later to be judged', async () => {
    const set = (ids) =>
      vscode.workspace.getConfiguration('firebreak').update('guardedExtensions', ids, false);
    await given({ [`${t.name}-secret/.env`]: 'TOKEN=abcdef123456\n' });
    const proxy = await trustedProxy();
    try {
      await set([BYSTANDER]);
      assert.throws(() => as(BYSTANDER, write, proxy, forbidden()), /tamper/);
      const stream = (module, path) =>
        require('node:stream/promises').pipeline(['new\n'], module.createWriteStream(path));
      await assert.rejects(as(BYSTANDER, stream, proxy, forbidden()), /tamper/);
      fs.mkdirSync(join(forbidden(), 'inner'), { recursive: true });
      const remove = (module, path) => module.promises.rm(path, { recursive: true });
      await assert.rejects(as(BYSTANDER, remove, proxy, forbidden()), /tamper/);
      fs.symlinkSync(at(`${t.name}-secret/.env`), at(`${t.name}-link`));
      const readText = (module, path) => module.readFileSync(path, 'utf8');
      for (const name of [`${t.name}-secret/.env`, `${t.name}-link`])
        assert.throws(() => as(BYSTANDER, readText, proxy, at(name)), /redacted/);
      const save = (module, path) => module.promises.writeFile(path, 'new\n');
      const receipts = await receiptsOf(() => as(BYSTANDER, save, proxy, at(t.name)));
      assert.deepEqual(brief(receipts), [`${BYSTANDER} edit kept`]);
    } finally {
      await closeRun();
      await set(undefined);
    }
  });
});
