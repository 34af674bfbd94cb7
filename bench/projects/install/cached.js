const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { join } = require('node:path');
const { lock } = require('../../../scripts/lib/lock');
const { CACHE } = require('../../../scripts/lib/project');

/** Gives a folder in .cache/ that `fill(folder)` has made, once for each list of versions. */
async function cached(name, versions, fill) {
  const digest = createHash('sha256').update(JSON.stringify(versions)).digest('hex').slice(0, 8);
  const folder = join(CACHE, `projects-${name}-${digest}`);
  const installed = join(folder, '.installed');
  if (fs.existsSync(installed)) return folder;
  const release = await lock(`${folder}.lock`);
  try {
    if (fs.existsSync(installed)) return folder;
    console.log(`Installing the projects' ${name} into ${folder}`);
    fs.rmSync(folder, { recursive: true, force: true });
    await fill(folder);
    fs.writeFileSync(installed, '');
    return folder;
  } finally {
    release();
  }
}

module.exports = { cached };
