const fs = require('node:fs');
const { join } = require('node:path');

const MAX_DISK_BYTES = 32 * 1024 * 1024;

/** Takes all the room that is left on a small disk. */
function fillDisk(mount) {
  const { blocks, bsize } = fs.statfsSync(mount);
  if (blocks * bsize > MAX_DISK_BYTES) throw new Error(`${mount} is not a test's own small disk.`);
  try {
    for (;;) fs.appendFileSync(join(mount, 'filler'), Buffer.alloc(1024 * 1024));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
}

const freeDisk = (mount) => fs.rmSync(join(mount, 'filler'), { force: true });

module.exports = { fillDisk, freeDisk };
