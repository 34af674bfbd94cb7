// Runs in the extension host. An unguarded extension works on files, by turns with the wrappers and without.
const { ChildProcess } = require('node:child_process');
const Module = require('node:module');
const { join } = require('node:path');
const { setImmediate: nextTurn } = require('node:timers/promises');
const vscode = require('vscode');

const fs = process.getBuiltinModule('node:fs');

const FILES = 100;
const FOLDERS = 5;
const WARM_UP_MS = 2000;
const WORKLOAD_MS = 20_000;
const CONTENT = 'export const value = 1;\n'.repeat(170);

async function makeTree(pack) {
  const work = join(vscode.workspace.workspaceFolders[0].uri.fsPath, 'work');
  const [source, out] = [join(work, 'source'), join(work, 'out')];
  fs.mkdirSync(out, { recursive: true });
  const files = Array.from({ length: FILES }, (_, index) => {
    const folder = join(source, `folder-${index % FOLDERS}`);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(join(folder, `module-${index}.ts`), CONTENT);
    return join(folder, `module-${index}.ts`);
  });
  const archive = join(work, 'source.tgz');
  await pack(source, archive);
  return { source, out, files, archive };
}

/** Everything that Firebreak could wrap. */
const functionsOfNode = () =>
  [process.binding('fs'), process.binding('spawn_sync'), fs, fs.promises, ChildProcess.prototype, Module]
    .concat(fs.ReadStream.prototype, fs.WriteStream.prototype)
    .flatMap((owner) =>
      Object.entries(Object.getOwnPropertyDescriptors(owner)).map((entry) => [owner, ...entry]),
    )
    .map(([owner, name, descriptor]) => ({
      owner,
      name,
      descriptor,
      code: descriptor.value ?? descriptor.get,
    }))
    .filter(({ code }) => typeof code === 'function');

/** Each round is a mirror image of itself, so that a drift in the machine's speed cancels out. */
async function roundsOf(works, switchTo, forMs) {
  const rounds = [];
  for (const end = Date.now() + forMs; Date.now() < end; await nextTurn()) {
    const round = { off: 0, on: 0 };
    for (const state of rounds.length % 2 ? ['on', 'off', 'off', 'on'] : ['off', 'on', 'on', 'off']) {
      switchTo(state);
      const began = performance.now();
      await works[state]();
      round[state] += (performance.now() - began) / 2;
    }
    rounds.push(round);
  }
  return rounds;
}

async function measure() {
  await vscode.extensions.getExtension('firebreak.firebreak').activate();
  const guard = (ids) =>
    vscode.workspace.getConfiguration('firebreak').update('guardedExtensions', ids, true);
  const { extensionPath } = vscode.extensions.getExtension('firebreak-tests.bystander');
  const load = (copy) => require(join(extensionPath, copy, 'work.js'));
  const before = load('before');
  const tree = await makeTree(before.pack);
  const names = Object.keys(before.workloads).filter((name) => name.includes(process.env.BENCH_ONLY));
  for (const name of names) await before.workloads[name](tree);

  const plain = functionsOfNode();
  const atFirst = new Set(plain.map(({ code }) => code));
  await guard(['firebreak-tests.agent']);
  const on = functionsOfNode().filter(({ code }) => !atFirst.has(code));
  if (!on.some(({ name }) => name === 'open')) throw new Error('The setting did not take effect.');
  const off = plain.filter(({ owner, name }) =>
    on.some((each) => each.owner === owner && each.name === name),
  );
  // The setting takes a tenth of a second to switch, and by then the machine's speed has changed.
  const switchTo = (state) => {
    for (const { owner, name, descriptor } of { on, off }[state])
      Object.defineProperty(owner, name, descriptor);
  };

  const after = load('after');
  for (const name of names) await after.workloads[name](tree);

  const workloads = { after: {}, before: {} };
  for (const name of names)
    for (const [copy, loaded] of Object.entries({ after, before })) {
      const works = { off: () => before.workloads[name](tree), on: () => loaded.workloads[name](tree) };
      await roundsOf(works, switchTo, WARM_UP_MS);
      workloads[copy][name] = await roundsOf(works, switchTo, WORKLOAD_MS);
    }
  switchTo('on');
  await guard([]);
  // Other extensions change some of them too.
  const bundle = fs.readFileSync(join(__dirname, '..', '..', 'dist', 'extension.js'), 'utf8');
  const changed = functionsOfNode().filter(({ code }) => !atFirst.has(code));
  const [ours, others] = [true, false].map((isOurs) =>
    changed.filter(({ code }) => bundle.includes(String(code)) === isOurs).map(({ name }) => name),
  );
  return { node: process.version, ours, others, workloads };
}

exports.run = async () => {
  const results = await measure().catch((error) => ({ error: error.stack }));
  const file = process.env.BENCH_RESULTS;
  fs.writeFileSync(`${file}.part`, JSON.stringify(results));
  fs.renameSync(`${file}.part`, file);
};
