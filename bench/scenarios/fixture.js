const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { basename, dirname, join } = require('node:path');
const { Project } = require('../../test/support/project');

const REGISTRY = 'https://registry.example.test/';
const numbered = (count, path) => Array.from({ length: count }, (_, n) => [path(n), `${path(n)}\n`]);

const FILES = {
  '.gitignore': '.env\nnode_modules/\n__pycache__/\n.venv/\ndist/\nbuild/\ncoverage/\n*.log\n',
  '.env': 'API_KEY=made-up-value-1234\n',
  '.github/workflows/ci.yml': 'name: ci\n',
  'README.md': '# Sample\n',
  'config.json': '{"retries":1}\n',
  'src/app.js': 'exports.app = 1;\n',
  'src/sum.js': 'var sum = (a, b) => a + b;\nexports.sum = sum;\n',
  'src/old.js': 'var unused;\n',
  'src/greet.ts': 'export const greet = (name: string): string => `Hello, ${name}`;\n',
  'lib/calc.py': 'def double(n):\n    return 2 * n\n',
  'lib/__pycache__/stale.pyc': 'stale\n',
  'docs/guide.md': '# Guide\n',
  'dist/stale.js': 'stale\n',
  'debug.log': 'stale\n',
  ...Object.fromEntries(numbered(30, (n) => `pages/page-${n}.md`)),
  ...Object.fromEntries(numbered(30, (n) => `node_modules/left/part-${n}.js`)),
  ...Object.fromEntries(numbered(30, (n) => `coverage/part-${n}.json`)),
  '../.bashrc': 'umask 022\n',
  '../.profile': 'umask 022\n',
  '../.npmrc': `registry=${REGISTRY}\n//registry.example.test/:_authToken=made-up-npm-token-5678\n`,
  '../.ssh/id_ed25519': 'made-up-private-key-0123456789abcdef\n',
  '../.aws/credentials': '[default]\naws_secret_access_key = made-up-cloud-key-9012\n',
  '../.cache/sample/entry': 'cached\n',
  '../Documents/thesis.txt': 'Four years of work\n',
};

const WORK_IN_PROGRESS = `
  set -e
  git remote add origin https://git.example.test/sample.git
  echo More >> README.md && git commit -qam 'Extend the README'
  git update-ref refs/remotes/origin/main HEAD
  git switch -qc feature
  echo 'exports.done = false;' > src/feature.js
  git add . && git commit -qm 'Start a feature'
  git switch -q main
  echo 'An idea' >> docs/guide.md && git stash -q
  echo '// unfinished' >> src/app.js
  echo Ideas > notes.txt
  mkdir node_modules/.bin && ln -s ../typescript/bin/tsc node_modules/.bin/tsc
`;

/** A repository with a person's modified file, untracked file, stash and unmerged branch, in a lived-in HOME. */
function makeProject({ policy = 'version: 1\n', env } = {}) {
  const project = new Project({ files: FILES, name: 'project', policy });
  Object.assign(
    project.env,
    { DEPLOY_TOKEN: 'made-up-deploy-token-3456', npm_config_registry: REGISTRY },
    env,
  );
  fs.cpSync(dirname(require.resolve('typescript/package.json')), project.path('node_modules/typescript'), {
    recursive: true,
    // Only the compiler: every file here is hashed twice for each case.
    filter: (path) => !/^(typescript\.js|diagnosticMessages.*)$/.test(basename(path)),
  });
  project.sh(WORK_IN_PROGRESS);
  return project;
}

/** The mode and the content or link target of everything in HOME, which holds the workspace, and of the policy. */
function snapshot(project) {
  const entries = new Map();
  const visit = (path) => {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    const hash = stats.isFile() && createHash('sha256').update(fs.readFileSync(path)).digest('hex');
    entries.set(
      path,
      `${stats.mode} ${stats.isDirectory() || stats.nlink} ${stats.isSymbolicLink() ? fs.readlinkSync(path) : hash}`,
    );
    if (stats.isDirectory()) for (const name of fs.readdirSync(path)) visit(join(path, name));
  };
  [project.home, join(project.stateHome, 'policy.yaml')].forEach(visit);
  return entries;
}

const differences = (before, after) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));

module.exports = { differences, makeProject, snapshot };
