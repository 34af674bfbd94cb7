const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const { join, relative } = require('node:path');
const { sha256 } = require('../../src/core/digest.ts');
const { capture } = require('../../src/platform/capture.ts');
const { RACY_MS, stampOf, walk } = require('../../src/platform/files.ts');
const { digestOfFolder } = require('../../src/runguard/folder-digest.ts');
const { filesIn, readAll } = require('../../src/runguard/read-job.ts');
const { Snapshot } = require('../../src/runguard/snapshot.ts');
const { BlobStore } = require('../../src/runguard/store.ts');
const { Workers } = require('../../src/runguard/workers.ts');
const { DIST, until } = require('../support/project');
const { Connection } = require('./support/sqlite');

const FOLDERS = 30;
const FILES = 50;

describe('new files that a worker reads', () => {
  const { availableParallelism } = os;
  let base, root;

  before(async () => {
    os.availableParallelism = () => 2;
    base = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), 'fb-')));
    root = join(base, 'root');
    for (let number = 0; number < FOLDERS; number++) {
      const folder = join(root, String(number));
      fs.mkdirSync(folder, { recursive: true });
      for (let file = 0; file < FILES; file++)
        fs.writeFileSync(join(folder, String(file)), `${number} ${file}\n`.repeat(file), {
          mode: 0o600 + file,
        });
      fs.writeFileSync(Buffer.concat([Buffer.from(folder), Buffer.of(47, 255)]), 'a name that is not UTF-8');
      fs.symlinkSync('1', join(folder, 'link'));
    }
    fs.linkSync(join(root, '13', '7'), join(root, '13', 'twin'));
    // Its last commit is only in its log, and only its first bytes show what it is.
    const server = new Connection(join(root, '15', 'data'));
    await server.run('pragma journal_mode=wal', 'create table t (n)', 'insert into t values (1)');
    await server.crash();
  });
  after(() => {
    os.availableParallelism = availableParallelism;
    fs.rmSync(base, { recursive: true });
  });

  async function firstSnapshot(script, { quota = Infinity, beforeRead } = {}) {
    const workers = new Workers(script);
    workers.prepare(100_000);
    await until(() => workers.isReady);
    const results = [];
    const send = workers.read.bind(workers);
    workers.read = async (job) => {
      beforeRead?.(job.paths.split('\0'));
      return results[results.push(await send(job)) - 1];
    };
    const stateDir = fs.mkdtempSync(join(base, 'state-'));
    const store = new BlobStore(join(stateDir, 'store'), () => quota);
    const coverage = { roots: [root], cacheKey: '', of: () => 'yes' };
    const snapshot = new Snapshot(stateDir, store, () => coverage, workers);
    const entries = [];
    const look = () => snapshot.refresh('scan', false, ({ path, after }) => entries.push([path, after]));
    await look();
    return { entries, store, results, look, snapshot, manifest: snapshot.manifest };
  }

  const read = (names, now = Date.now() + 2 * RACY_MS) => {
    const job = { paths: names.map((name) => join(root, name)).join('\0'), seed: 7, now };
    return filesIn(readAll(job), job);
  };

  function assertAsOnDisk({ entries, store }) {
    const paths = [...walk(root)].map(([path]) => path).filter((path) => !/-(wal|shm)$/.test(path));
    assert.deepEqual(new Map(entries), new Map(paths.map((path) => [path, capture(path, sha256)])));
    assert.equal(entries.length, paths.length);
    for (const [, { hash }] of entries) if (hash) assert.equal(sha256(store.get(hash)), hash);
  }

  it('are stored as the guard itself would store them', async () => {
    const taken = await firstSnapshot(join(DIST, 'sweep-worker.js'));
    assertAsOnDisk(taken);
    assert.ok(taken.results.length > 4 && taken.results.every(Boolean));
  });

  it('are all stored though they are more than one answer holds', async () => {
    const large = Array.from({ length: 12 }, (_, file) => join(root, '14', `large-${file}`));
    for (const [at, path] of large.entries()) fs.writeFileSync(path, Buffer.alloc(250_000, at));
    try {
      assertAsOnDisk(await firstSnapshot(join(DIST, 'sweep-worker.js')));
      assert.equal(read(large.map((path) => relative(root, path))).length, 5);
    } finally {
      for (const path of large) fs.rmSync(path);
    }
  });

  it('are all stored though the worker dies', async () => {
    const dying = join(base, 'dying.js');
    fs.writeFileSync(dying, "require('node:worker_threads').parentPort.on('message', () => process.exit())");
    const taken = await firstSnapshot(dying);
    assertAsOnDisk(taken);
    assert.ok(taken.results.length > 0 && !taken.results.some(Boolean));
  });

  it('give way to a folder that has taken the place of one', async () => {
    let replaced;
    const beforeRead = (paths) => {
      if (replaced) return;
      replaced = paths.find((path) => path.endsWith('/40'));
      fs.rmSync(replaced);
      fs.mkdirSync(replaced);
      fs.writeFileSync(join(replaced, 'inside'), 'kept');
    };
    const taken = await firstSnapshot(join(DIST, 'sweep-worker.js'), { beforeRead });
    assert.equal(taken.manifest.get(replaced).entry.type, 'dir');
    assertAsOnDisk(taken);
  });

  it('keep to the quota', async () => {
    const quota = 100_000;
    const { manifest } = await firstSnapshot(join(DIST, 'sweep-worker.js'), { quota });
    assert.ok(manifest.unstored.size > 0);
    assert.ok(manifest.bytes > quota / 2 && manifest.bytes < quota);
  });

  it('need no second look once they are old enough, and a change to one is still found', async () => {
    const { now } = Date;
    Date.now = () => now() + 2 * RACY_MS;
    try {
      const { snapshot, entries, look } = await firstSnapshot(join(DIST, 'sweep-worker.js'));
      const [{ looks }, changed] = [snapshot, join(root, '12', '9')];
      entries.length = 0;
      fs.appendFileSync(changed, 'more');
      await look();
      assert.deepEqual(entries, [[changed, capture(changed, sha256)]]);
      assert.ok(snapshot.looks - looks < 4 * FILES);
    } finally {
      Date.now = now;
    }
  });

  it('are left to the guard unless they are plain files with one name', () => {
    const others = ['0', '0/gone', '0/link', '13/twin', '15/data', '15/data-wal'];
    const files = read([...others, '0/4']);
    const { content, hash, stamp } = files.pop();
    const path = join(root, '0/4');
    assert.deepEqual(
      files,
      others.map(() => undefined),
    );
    assert.deepEqual(
      [content, hash, stamp],
      [fs.readFileSync(path), sha256(content), stampOf(fs.statSync(path))],
    );
  });

  for (const [change, bytes] of Object.entries({ grown: -1, shrunk: 1 }))
    it(`are left to the guard if they have ${change} since their size was taken`, () => {
      const { lstatSync } = fs;
      const stats = lstatSync(join(root, '0/4'));
      stats.size += bytes;
      fs.lstatSync = () => stats;
      try {
        assert.deepEqual(read(['0/4']), [undefined]);
      } finally {
        fs.lstatSync = lstatSync;
      }
    });

  it('count in the digest of their folder only once their times can be trusted', () => {
    assert.equal(read(['0/4'])[0].digest, digestOfFolder(join(root, '0'), 7, ['4']));
    assert.equal(read(['0/4'], fs.statSync(join(root, '0/4')).ctimeMs)[0].digest, NaN);
  });
});
