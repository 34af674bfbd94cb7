const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { lock } = require('./lock');
const { run } = require('./programs');
const { CACHE } = require('./project');
const { writeFiles } = require('./repository');
const { npmCommand } = require('./setup');

/** Pinned packages that only one script needs. They live in .cache/, and their install scripts never run. */
function cachedPackages(name, versions) {
  const manifest = JSON.stringify({ private: true, dependencies: versions }, null, 2);
  const prefix = path.join(
    CACHE,
    `${name}-${createHash('sha256').update(manifest).digest('hex').slice(0, 8)}`,
  );
  const installed = path.join(prefix, '.installed');

  async function ensure() {
    if (fs.existsSync(installed)) return;
    const release = await lock(`${prefix}.lock`);
    try {
      if (fs.existsSync(installed)) return;
      console.log(`Installing ${Object.keys(versions).join(', ')} into ${prefix}`);
      fs.rmSync(prefix, { recursive: true, force: true });
      writeFiles(prefix, { 'package.json': manifest });
      // Optional dependencies hold the native programs.
      const flags = [
        '--ignore-scripts',
        '--include=optional',
        '--no-package-lock',
        '--no-audit',
        '--no-fund',
      ];
      run(...npmCommand('install', '--prefix', fs.realpathSync(prefix), ...flags), { cwd: prefix });
      fs.writeFileSync(installed, '');
    } finally {
      release();
    }
  }

  return { ensure, file: (inside) => path.join(prefix, 'node_modules', inside) };
}

module.exports = { cachedPackages };
