// What comes from npm: pnpm, and the packages that the mirror serves.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { basename, dirname, join } = require('node:path');
const { cachedPackages } = require('../../../scripts/lib/install-packages');
const { run } = require('../../../scripts/lib/programs');
const { cached } = require('./cached');

const VERSIONS = {
  '@types/react': '19.3.4',
  '@types/react-dom': '19.3.0',
  '@vitejs/plugin-react': '6.4.0',
  clsx: '2.1.1',
  'create-vite': '9.4.1',
  dotenv: '18.0.10',
  eslint: '10.17.0',
  express: '5.3.0',
  husky: '9.1.7',
  'js-yaml': '4.1.0',
  'lint-staged': '17.7.0',
  pg: '8.23.1',
  pnpm: '10.34.10',
  prettier: '3.10.3',
  react: '19.3.1',
  'react-dom': '19.3.1',
  redis: '6.4.0',
  semver: '7.8.6',
  typescript: '7.0.2',
  vite: '8.4.5',
  vitest: '5.1.2',
  zod: '4.1.12',
};
const source = cachedPackages('projects-packages', VERSIONS);

/** Part of a `package.json`, for these packages. */
const dependencies = (...names) => Object.fromEntries(names.map((name) => [name, `^${VERSIONS[name]}`]));

function packagesIn(modules) {
  if (!fs.existsSync(modules)) return [];
  return fs
    .readdirSync(modules)
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) => {
      const folder = join(modules, name);
      return name.startsWith('@')
        ? packagesIn(folder)
        : [folder, ...packagesIn(join(folder, 'node_modules'))];
    });
}

function pack(folder, into) {
  const manifest = JSON.parse(fs.readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = `${manifest.name.replace('/', '+')}-${manifest.version}.tgz`;
  const nested = ['--anchored', `--exclude=${basename(folder)}/node_modules`];
  run('tar', [
    '-czf',
    join(into, file),
    '--hard-dereference',
    ...nested,
    '-C',
    dirname(folder),
    basename(folder),
  ]);
  const archive = fs.readFileSync(join(into, file));
  return { manifest, file, integrity: `sha512-${createHash('sha512').update(archive).digest('base64')}` };
}

/** A folder with a tarball of each of those packages and of all that they need, listed in `index.json`. */
const ensureTarballs = () =>
  cached('tarballs', VERSIONS, async (folder) => {
    await source.ensure();
    fs.mkdirSync(folder);
    const index = packagesIn(source.file('')).map((each) => pack(each, folder));
    fs.writeFileSync(join(folder, 'index.json'), JSON.stringify(index));
  });

async function ensurePnpm() {
  await source.ensure();
  return source.file('pnpm');
}

module.exports = { dependencies, ensurePnpm, ensureTarballs };
