// Node's `rm` keeps the functions of `fs` that it finds on its first use, so that use needs a process of its own.
// This prints what each removal of a tree proposed, and what it left.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { promisify } = require('node:util');
const { ROOT } = require('../../scripts/lib/project');
const { OTHER } = require('../../src/editor/intercept/node/callers.ts');
const { NodeLayer } = require('../../src/editor/intercept/node/layer.ts');
const { runIn } = require('./run-in');

const { folders, patch, patcher, isEarly, base } = JSON.parse(process.argv[2]);

const as = (who, fn, ...args) => runIn(folders[who], fn, ...args);

const stored = { rm: fs.rm, promised: fs.promises.rm };
const REMOVALS = {
  promise: () => fs.promises.rm,
  callback: () => promisify(fs.rm),
  synchronous: () => fs.rmSync,
  'stored promise': () => stored.promised,
  'stored callback': () => promisify(stored.rm),
};

const proposed = [];
function carryOutNow(deed) {
  proposed.push(...deed.changes);
  return deed.work();
}
const agent = {
  places: { isHousekeeping: () => false, isLock: () => false },
  carryOut: (deed) => nextTurn().then(() => carryOutNow(deed)),
  carryOutNow,
};

async function main() {
  const layer = new NodeLayer(() => false, { kindOf: () => 'guarded', isOrdinaryName: () => true });
  if (isEarly) as(patcher, patch);
  layer.switchOn();
  const hosts = [join(ROOT, 'src'), __dirname];
  layer.setOwners([[folders.agent, agent], ...[folders.other, ...hosts].map((each) => [each, OTHER])], hosts);
  if (!isEarly) as(patcher, patch);
  assert.ok(!process.moduleLoadList.join().includes('rimraf'), 'Node has removed a tree already.');

  const results = [];
  for (const who of ['other', 'agent'])
    for (const [form, removal] of Object.entries(REMOVALS)) {
      const path = join(base, `${who} ${form}`);
      fs.mkdirSync(join(path, 'inner'), { recursive: true });
      fs.writeFileSync(join(path, 'inner', 'a.txt'), '');
      await as(who, (remove, tree) => remove(tree, { recursive: true }), removal(), path);
      results.push({ who, path, proposed: proposed.splice(0), isLeft: fs.existsSync(path) });
    }
  console.log(JSON.stringify(results));
}

main();
