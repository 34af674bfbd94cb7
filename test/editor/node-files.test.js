const assert = require('node:assert/strict');
const fs = require('node:fs');
const { homedir, tmpdir } = require('node:os');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const vscode = require('vscode');
const { as, asAgent, brief, guardAfresh, receiptsOf } = require('./node-support');
const { AGENT, BYSTANDER, activate, approve, at, given, pending, pendingFor, read } = require('./support');
const { ask, reject, root, type, until, useAgent, usePolicy, workspace } = require('./support');

/** Each writes "new\n" to a path. */
const WRITES = {
  promise: (path) => fs.promises.writeFile(path, 'new\n'),
  callback: (path) => require('node:util').promisify(fs.writeFile)(path, 'new\n'),
  synchronous: (path) => fs.writeFileSync(path, 'new\n'),
  'synchronous bytes': (path) =>
    fs.writeFileSync(require('node:url').pathToFileURL(path), Buffer.from('new\n')),
  stream: (path) =>
    new Promise((resolve, reject) =>
      fs.createWriteStream(path).on('error', reject).on('finish', resolve).end('new\n'),
    ),
  descriptor(path) {
    const descriptor = fs.openSync(path, 'w');
    fs.writeSync(descriptor, 'ne');
    fs.writeSync(descriptor, 'w\n');
    fs.closeSync(descriptor);
  },
  async handle(path) {
    const handle = await fs.promises.open(path, 'r+');
    await handle.write('new', 0);
    await handle.close();
  },
  async "handle's stream"(path) {
    const stream = (await fs.promises.open(path, 'w')).createWriteStream();
    await new Promise((resolve, reject) => stream.on('error', reject).on('finish', resolve).end('new\n'));
  },
  'fs-extra': (path) => require('fs-extra').outputFile(path, 'new\n'),
  'graceful-fs stream': (path) =>
    require('node:stream/promises').pipeline(['new\n'], require('graceful-fs').createWriteStream(path)),
  'write-file-atomic': (path) => require('write-file-atomic')(path, 'new\n'),
  'write-file-atomic, at once': (path) => require('write-file-atomic').sync(path, 'new\n'),
  async 'temporary file and rename'(path) {
    await fs.promises.writeFile(`${path}.4711.tmp`, 'new\n');
    await fs.promises.chmod(`${path}.4711.tmp`, (await fs.promises.stat(`${path}.4711.tmp`)).mode);
    await fs.promises.rename(`${path}.4711.tmp`, path).catch(async (error) => {
      await fs.promises.unlink(`${path}.4711.tmp`);
      throw error;
    });
  },
  async 'lock, temporary file and backup'(path) {
    const [fresh, backup] = ['new', 'bak'].map((kind) => `${path}.${kind}_1700000000000_x9.tmp`);
    const unlock = await require('proper-lockfile').lock(path, { realpath: false });
    try {
      await new Promise((resolve) => fs.createWriteStream(fresh).on('finish', resolve).end('new\n'));
      await fs.promises.rename(path, backup);
      await fs.promises.rename(fresh, path).catch(async (error) => {
        await fs.promises.rename(backup, path);
        throw error;
      });
      await fs.promises.unlink(backup);
    } finally {
      await unlock();
    }
  },
};

/** Ways to wrap one of Node's functions. */
const STAND_INS = {
  'a function': (real) =>
    function (...args) {
      return real(...args);
    },
  'a bound function': (real) => ((...args) => real(...args)).bind(null),
  'a proxy': (real) => new Proxy(real, { apply: (target, self, args) => target.apply(self, args) }),
};

const READS = {
  promise: (path) => fs.promises.readFile(path, 'utf8'),
  callback: (path) => require('node:util').promisify(fs.readFile)(path, 'utf8'),
  synchronous: (path) => fs.readFileSync(path, 'utf8'),
  'synchronous bytes': (path) => fs.readFileSync(path).toString(),
  stream: (path) => require('node:stream/consumers').text(fs.createReadStream(path)),
  'copy to the temp folder'(path) {
    const copy = `${require('node:os').tmpdir()}/copy`;
    fs.copyFileSync(path, copy);
    return fs.readFileSync(copy, 'utf8');
  },
};

/** A method's source is no expression. */
const sourceOf = (fn) => (/^(async )?\(/.test(String(fn)) ? fn : `Object.values({ ${fn} })[0]`);

describe("node: an extension's files", () => {
  const t = useAgent();

  it('keeps an allowed write with one receipt, in every form', async () => {
    const forms = Object.entries(WRITES).map(([form, write], index) => [
      form,
      write,
      `${t.name}/${index}.txt`,
    ]);
    await given(Object.fromEntries(forms.map(([, , path]) => [path, 'old\n'])));
    for (const [form, write, path] of forms) {
      const receipts = await receiptsOf(async () => {
        await asAgent(sourceOf(write), at(path));
        assert.equal(read(path), 'new\n', form);
      });
      assert.deepEqual(brief(receipts), [`${AGENT} edit kept`], form);
    }
    assert.equal(fs.readdirSync(at(t.name)).length, forms.length);
  });

  it('refuses a blocked write with its reason, in every form, and leaves nothing behind', async () => {
    const path = `.firebreak/${t.name}/notes.txt`;
    await given({ [path]: 'old\n' });
    for (const [form, write] of Object.entries(WRITES)) {
      const receipts = await receiptsOf(() =>
        assert.rejects(asAgent(sourceOf(write), at(path)), /Firebreak blocked this.*tamper/s, form),
      );
      assert.deepEqual(brief(receipts), [`${AGENT} edit prevented`], form);
      assert.equal(read(path), 'old\n', form);
      assert.deepEqual(fs.readdirSync(dirname(at(path))), ['notes.txt'], form);
    }
    assert.deepEqual(
      fs.readdirSync(tmpdir()).filter((name) => name.startsWith('firebreak-draft')),
      [],
    );
  });

  it('makes a temporary file and its rename wait as one review of the real target', async () => {
    const path = `.github/workflows/${t.name}.yml`;
    await given({ [path]: 'old\n' });
    const written = asAgent(sourceOf(WRITES['lock, temporary file and backup']), at(path));
    const item = await pendingFor(path);
    assert.deepEqual(
      item.diffs.map((diff) => diff.path),
      [at(path)],
    );
    assert.equal(read(path), 'old\n');
    await approve(item.id);
    await written;
    assert.equal(read(path), 'new\n');
  });

  it("keeps the person's later work when a rejected writer puts its backup back", async () => {
    const path = `.github/workflows/${t.name}.yml`;
    await given({ [path]: 'old\n' });
    const refused = assert.rejects(
      asAgent(sourceOf(WRITES['lock, temporary file and backup']), at(path)),
      /rejected this/,
    );
    const { id } = await pendingFor(path);
    await (await type(path, 'mine ')).save();
    await reject(id);
    await refused;
    assert.deepEqual([read(path), await pending()], ['mine old\n', []]);
  });

  it('proposes a temporary file that is never renamed', async () => {
    const path = `${t.name}.tmp`;
    const receipts = await receiptsOf(async () => {
      assert.equal(
        await asAgent((at) => (fs.writeFileSync(at, 'kept'), fs.readFileSync(at, 'utf8')), at(path)),
        'kept',
      );
      await until('the file', () => fs.readdirSync(root).includes(path));
      await until('its check', async () => (await ask('status')).running.length === 0);
    });
    assert.deepEqual(brief(receipts), [`${AGENT} edit kept`]);
  });

  it('decides a synchronous write at once, and applies it when it is approved later', async () => {
    const path = `.github/workflows/${t.name}.yml`;
    await given({ [path]: 'old\n' });
    await assert.rejects(asAgent(WRITES.synchronous, at(path)), /waiting for review/);
    assert.equal(read(path), 'old\n');
    await approve((await pendingFor(path)).id);
    assert.equal(read(path), 'new\n');
  });

  it("appends to what the file holds by then, and keeps Node's own errors", async () => {
    const path = `${t.name}.log`;
    await given({ [path]: 'one\n' });
    const handle = await asAgent((at) => fs.promises.open(at, 'a'), at(path));
    await handle.write('three\n');
    fs.appendFileSync(at(path), 'two\n');
    await handle.close();
    await asAgent((at) => fs.appendFileSync(at, 'four\n'), at(path));
    assert.equal(read(path), 'one\ntwo\nthree\nfour\n');
    const receipts = await receiptsOf(async () => {
      await assert.rejects(
        asAgent((at) => fs.promises.writeFile(at, '', { flag: 'wx' }), at(path)),
        { code: 'EEXIST' },
      );
      await assert.rejects(asAgent(WRITES.promise, at(`${t.name}/no/folder.txt`)), { code: 'ENOENT' });
      await assert.rejects(
        asAgent((at) => fs.promises.rmdir(at), root),
        { code: 'ENOTEMPTY' },
      );
      await asAgent((at) => fs.promises.mkdir(at, { recursive: true }), root);
    });
    assert.deepEqual(receipts, []);
  });

  it('judges the removal of a folder as one delete, in every form', async () => {
    const removals = [
      (path) => fs.promises.rm(path, { recursive: true, force: true }),
      (path) => fs.promises.rmdir(path, { recursive: true }),
      (path) => fs.rmSync(path, { recursive: true }),
      (path) => require('fs-extra').remove(path),
    ];
    const outside = join(homedir(), t.name);
    fs.mkdirSync(join(outside, 'deep'), { recursive: true });
    fs.writeFileSync(join(outside, 'deep', 'notes.txt'), 'mine');
    await given(Object.fromEntries(removals.map((_, index) => [`${t.name}/${index}/a/b.txt`, 'b'])));
    for (const [index, remove] of removals.entries()) {
      const receipts = await receiptsOf(async () => {
        await assert.rejects(asAgent(remove, outside), /Firebreak blocked this/, String(remove));
        await asAgent(remove, at(`${t.name}/${index}`));
      });
      assert.deepEqual(brief(receipts), [`${AGENT} edit prevented`, `${AGENT} edit kept`], String(remove));
    }
    assert.deepEqual(fs.readdirSync(at(t.name)), []);
    assert.equal(fs.readFileSync(join(outside, 'deep', 'notes.txt'), 'utf8'), 'mine');
  });

  it('judges copies, renames, links and modes', async () => {
    const [folder, kept] = [at(t.name), at(`.firebreak/${t.name}`)];
    await given({ [`${t.name}/a.txt`]: 'a', [`.firebreak/${t.name}/b.txt`]: 'b' });
    const calls = [
      (from, to) => fs.promises.copyFile(`${from}/a.txt`, `${to}/copy.txt`),
      (from, to) => fs.promises.cp(`${from}/a.txt`, `${to}/cp.txt`),
      (from, to) => require('node:util').promisify(fs.cp)(`${from}/a.txt`, `${to}/callback.txt`),
      (from, to) => fs.promises.symlink(`${from}/a.txt`, `${to}/link.txt`),
      (from, to) => fs.linkSync(`${from}/a.txt`, `${to}/hard.txt`),
      (_, to) => fs.promises.chmod(`${to}/${fs.readdirSync(to)[0]}`, 0o755),
      (from, to) => fs.promises.rename(`${from}/a.txt`, `${to}/moved.txt`),
    ];
    for (const call of calls) await assert.rejects(asAgent(call, folder, kept), /tamper/, String(call));
    await assert.rejects(
      asAgent((from, to) => fs.cpSync(from, to, { recursive: true }), folder, kept),
      /tamper/,
    );
    assert.deepEqual(fs.readdirSync(kept), ['b.txt']);
    for (const call of calls)
      assert.match(
        brief(await receiptsOf(() => asAgent(call, folder, folder))).join(),
        /agent \w+ kept$/,
        String(call),
      );
    assert.equal(fs.readdirSync(folder).length, 6);
  });

  it('withholds a secret in every form, and reads other files without a receipt', async () => {
    await given({ [`${t.name}/.env`]: 'TOKEN=abcdef123456\n', [`${t.name}/.env.example`]: 'TOKEN=\n' });
    await usePolicy({ review: { wait: 0 } });
    for (const [form, reading] of Object.entries(READS)) {
      await assert.rejects(asAgent(sourceOf(reading), at(`${t.name}/.env`)), /\nTOKEN=\[redacted\]/, form);
      const receipts = await receiptsOf(async () =>
        assert.equal(await asAgent(sourceOf(reading), at(`${t.name}/.env.example`)), 'TOKEN=\n', form),
      );
      assert.deepEqual(receipts, [], form);
    }
    assert.deepEqual(await pending(), []);
  });

  it('withholds a secret behind a link with an ordinary name', async () => {
    await given({ [`${t.name}/.env`]: 'TOKEN=abcdef123456\n', [`${t.name}/plain.txt`]: 'plain' });
    fs.symlinkSync('.env', at(`${t.name}/secret-link.txt`));
    fs.symlinkSync('plain.txt', at(`${t.name}/plain-link.txt`));
    await usePolicy({ review: { wait: 0 } });
    const awaited = async (path) => await fs.promises.readFile(path, 'utf8');
    for (const [form, reading] of Object.entries({ ...READS, promise: awaited })) {
      await assert.rejects(asAgent(sourceOf(reading), at(`${t.name}/secret-link.txt`)), /redacted/, form);
      assert.equal(await asAgent(sourceOf(reading), at(`${t.name}/plain-link.txt`)), 'plain', form);
    }
    assert.match(await fs.promises.readFile(at(`${t.name}/secret-link.txt`), 'utf8'), /^TOKEN/);
  });

  it('asks once for a secret that one reading opens several times', async () => {
    const path = `${t.name}/server.key`;
    await given({ [path]: 'TOKEN=abcdef123456\n' });
    const first = asAgent(READS.stream, at(path));
    await approve((await pendingFor(path)).id);
    assert.equal(await first, 'TOKEN=abcdef123456\n');
    assert.equal(await asAgent(READS.synchronous, at(path)), 'TOKEN=abcdef123456\n');
  });

  it('withholds a file that the policy protects', async () => {
    const path = `${t.name}/customers.csv`;
    await given({ [path]: 'names' });
    await usePolicy({ paths: { protected: ['customers.csv'] }, review: { wait: 0 } });
    await until('the window to hear of it', () =>
      asAgent(READS.promise, at(path)).then(() => false, Boolean),
    );
  });

  it('leaves its storage, temp files and nested repositories alone', async () => {
    await given({ [`${t.name}/a.txt`]: 'a' });
    fs.mkdirSync(at(`${t.name}/.git`));
    const receipts = await receiptsOf(async () => {
      for (const folder of [t.agent.context.globalStorageUri.fsPath, tmpdir()]) {
        const path = join(folder, t.name, 'secrets.json');
        await asAgent((at) => fs.promises.mkdir(at, { recursive: true }), dirname(path));
        for (const write of Object.values(WRITES)) await asAgent(sourceOf(write), path);
        assert.equal(await asAgent(READS.promise, path), 'new\n');
        await asAgent((at) => fs.promises.rm(at, { recursive: true }), dirname(path));
      }
      await asAgent(
        (git) => (fs.renameSync(git, `${git}_disabled`), fs.renameSync(`${git}_disabled`, git)),
        at(`${t.name}/.git`),
      );
    });
    fs.rmdirSync(at(`${t.name}/.git`));
    assert.deepEqual(receipts, []);
    await assert.rejects(
      asAgent((git) => fs.renameSync(git, `${git}_disabled`), at('.git')),
      /blocked/,
    );
  });

  describe('whose call it is', () => {
    const forbidden = () => join(workspace.stateHome, t.name);

    it('never refuses another extension, even when a guarded one calls it', async () => {
      await activate(BYSTANDER);
      await guardAfresh();
      for (const write of Object.values(WRITES).slice(0, 5)) {
        const api = (path) => as(BYSTANDER, sourceOf(write), path);
        await asAgent(async (call, path) => await call(path), api, forbidden());
        assert.equal(fs.readFileSync(forbidden(), 'utf8'), 'new\n');
        await asAgent(
          async (call) => await call(),
          () => as(BYSTANDER, (path) => fs.promises.rm(path), forbidden()),
        );
      }
    });

    it("lets another extension remove, at once, part of a tree that an agent's removal was refused", async () => {
      fs.mkdirSync(join(forbidden(), 'inner', 'deeper'), { recursive: true });
      const remove = (path) => fs.promises.rm(path, { recursive: true });
      await assert.rejects(asAgent(remove, forbidden()), /tamper/);
      as(BYSTANDER, (path) => fs.rmSync(path, { recursive: true }), join(forbidden(), 'inner'));
      assert.deepEqual(fs.readdirSync(forbidden()), []);
      fs.rmdirSync(forbidden());
    });

    it('knows the removal of a tree through a reference that is older than Firebreak', async () => {
      // An ES module's names are those of the first import, which was VS Code's.
      const { rm } = await import('node:fs');
      assert.notEqual(rm, process.getBuiltinModule('node:fs').rm);
      fs.mkdirSync(join(forbidden(), 'inner'), { recursive: true });
      const remove = (older, path) => require('node:util').promisify(older)(path, { recursive: true });
      await assert.rejects(asAgent(remove, rm, forbidden()), /tamper/);
      fs.rmSync(forbidden(), { recursive: true });
    });

    it('knows an ES module, whatever the limit on frames', async () => {
      const file = join(vscode.extensions.getExtension(AGENT).extensionPath, `${t.name}.mjs`);
      fs.writeFileSync(
        file,
        "import { writeFile } from 'node:fs/promises';\nexport const write = (path) => writeFile(path, 'x');\n",
      );
      const { write } = await import(pathToFileURL(file).href);
      const limit = Error.stackTraceLimit;
      Error.stackTraceLimit = 0;
      const written = write(forbidden());
      Error.stackTraceLimit = limit;
      await assert.rejects(written, /tamper/);
    });

    for (const [kind, standIn] of Object.entries(STAND_INS))
      it(`sees past ${kind} that another extension has put in place of Node's`, () => {
        const real = process.getBuiltinModule('node:fs');
        const { writeFileSync } = real;
        const byOlderReference = (write, path) => write(path, 'new\n');
        try {
          for (const inner of [writeFileSync, as(BYSTANDER, () => require('node:fs').writeFileSync)]) {
            real.writeFileSync = as(BYSTANDER, standIn, inner);
            as(BYSTANDER, WRITES.synchronous, forbidden());
            assert.throws(() => as(AGENT, WRITES.synchronous, forbidden()), /tamper/);
            assert.throws(() => as(AGENT, byOlderReference, writeFileSync, forbidden()), /tamper/);
            real.writeFileSync = writeFileSync;
          }
        } finally {
          real.writeFileSync = writeFileSync;
          fs.rmSync(forbidden(), { force: true });
        }
      });

    it('sees past a function in the place of one that removes or copies a tree', async () => {
      const real = process.getBuiltinModule('node:fs');
      await given({ [`${t.name}/a/b.txt`]: 'b' });
      fs.mkdirSync(join(forbidden(), 'inner'), { recursive: true });
      const trees = { rm: [forbidden()], rmdir: [forbidden()], cp: [at(t.name), forbidden()] };
      const calls = [
        [real.promises, (name, args) => fs.promises[name](...args, { recursive: true })],
        [real, (name, args) => require('node:util').promisify(fs[name])(...args, { recursive: true })],
      ];
      for (const [exports, call] of calls)
        for (const [name, args] of Object.entries(trees)) {
          const former = exports[name];
          exports[name] = as(BYSTANDER, STAND_INS['a function'], former);
          const made = asAgent(call, name, args);
          exports[name] = former;
          await assert.rejects(made, /tamper/, `${name} in ${call}`);
        }
      assert.deepEqual(fs.readdirSync(forbidden()), ['inner']);
      fs.rmSync(forbidden(), { recursive: true });
    });

    it("does not blame an agent for a function that it has put in place of Node's", () => {
      const real = process.getBuiltinModule('node:fs');
      const { writeFileSync } = real;
      try {
        real.writeFileSync = as(AGENT, STAND_INS['a function'], writeFileSync);
        as(BYSTANDER, WRITES.synchronous, forbidden());
        assert.equal(fs.readFileSync(forbidden(), 'utf8'), 'new\n');
      } finally {
        real.writeFileSync = writeFileSync;
        fs.rmSync(forbidden(), { force: true });
      }
    });
  });
});
