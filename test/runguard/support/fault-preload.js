// Loaded into the built guard with --require. It counts the calls that change a disk, and strikes at one of them.
const fs = require('node:fs');
const { fillDisk } = require('./fault-fill');

/**
 * `at` is the call to strike at; with `on`, only renames of that path count. `tear` is the share of a write
 * that gets through. `fill` names a disk to fill in place of the kill.
 */
let plan = JSON.parse(process.env.FAULT_PLAN ?? '{}');
let count = 0;
let isInside = false;

process.on('message', (next) => {
  process.send(count);
  [plan, count] = [next, 0];
});
process.on('disconnect', () => process.exit());

const real = { ...fs };
const always = () => true;
const CHANGES = {
  openSync: (_path, flags = 'r') =>
    typeof flags === 'string' ? flags !== 'r' : flags & fs.constants.O_CREAT,
  writeSync: (descriptor) => descriptor > 2,
  mkdirSync: (path) => !real.existsSync(path),
  rmSync: (path) => real.lstatSync(path, { throwIfNoEntry: false }),
  ...Object.fromEntries(
    'writeFile copyFile rename unlink rmdir link symlink chmod fchmod truncate ftruncate fsync'
      .split(' ')
      .map((name) => [`${name}Sync`, always]),
  ),
};

function strike(name, [first, second]) {
  if (plan.fill) return fillDisk(plan.fill);
  const part = (content) => Buffer.from(content).subarray(0, Buffer.byteLength(content) * plan.tear);
  if (plan.tear && name === 'writeFileSync') real.writeFileSync(first, part(second));
  if (plan.tear && name === 'copyFileSync') real.writeFileSync(second, part(real.readFileSync(first)));
  process.kill(process.pid, 'SIGKILL');
}

for (const [name, changes] of Object.entries(CHANGES)) {
  fs[name] = (...args) => {
    if (isInside) return real[name](...args);
    isInside = true;
    try {
      const counts = plan.on ? name === 'renameSync' && args[0] === plan.on : changes(...args);
      if (counts && ++count === plan.at) strike(name, args);
      return real[name](...args);
    } finally {
      isInside = false;
    }
  };
}
