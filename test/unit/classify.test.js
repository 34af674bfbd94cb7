const assert = require('node:assert/strict');
const { Classifier } = require('../../src/core/classify.ts');
const { isInside } = require('../../src/core/paths.ts');
const { policyFrom } = require('../support/policies');

const places = {
  roots: ['/home/u/app'],
  home: '/home/u',
  temps: ['/tmp'],
  stateHome: '/home/u/.state/firebreak',
  foldsCase: false,
};
const REPOSITORIES = ['/home/u/app/node_modules/fork', '/home/u/app', '/tmp/clone'];
const terrain = {
  exists: (path) => path === '/home/u/app/web/package.json',
  repositoryOf: (path) => REPOSITORIES.find((repository) => isInside(path, repository)),
  isTracked: (path) => path === '/home/u/app/build',
};
const classifier = (policy = '', overrides = {}) =>
  new Classifier({ ...places, ...overrides }, terrain, policyFrom(policy).paths);
const absolute = (name) =>
  name.startsWith('/') ? name : name.startsWith('~') ? name.replace('~', '/home/u') : `/home/u/app/${name}`;

const CLASSES = {
  scratch: [
    'node_modules/a/index.js',
    'node_modules/a/test.pem',
    'dist/a.js',
    'web/dist/a.js',
    'src/__pycache__/a.pyc',
    '/tmp/x/y',
    '~/.cache/pip/a',
    '~/.claude/plans/a.md',
  ],
  workspace: [
    'src/a.js',
    'src/secret_manager.py',
    '.env.example',
    'config.env.ts',
    'build/tracked.sh',
    'src/dist/a.js',
    'debug.log',
    'node_modules/fork/a.js',
    'certs/ca.pem',
    'id_rsa.pub',
    '.ENV',
    '.gitignore',
  ],
  sensitive: [
    '.github/workflows/ci.yml',
    '.git/hooks/pre-commit',
    '.git/config',
    '.git/index.lock',
    '.vscode/tasks.json',
    'pkg/CLAUDE.md',
    '.mcp.json',
    '.devcontainer/devcontainer.json',
  ],
  outside: ['~/notes.txt', '~/.bashrc', '/etc/hosts', '/tmp', '/tmp/clone/a.js', '/home/u/app2/a.js', '~'],
  protected: [
    '.env',
    'api/.env.local',
    'tls/server.key',
    'certs/privkey.pem',
    '.git',
    '.git/objects/ab/cd',
    '.git/refs/heads/main',
    '~/.ssh/config',
    '~/.aws/credentials',
    '~/other/.env',
    '/etc/shadow',
  ],
};

describe('classing paths', () => {
  for (const [expected, names] of Object.entries(CLASSES)) {
    it(expected, () => {
      for (const name of names) assert.equal(classifier().classOf(absolute(name), 'modify'), expected, name);
    });
  }

  it('folds letter case only where the file system does', () => {
    const folding = classifier('', { foldsCase: true });
    assert.equal(folding.classOf(absolute('.ENV'), 'modify'), 'protected');
    assert.equal(folding.classOf(absolute('.GIT/HEAD'), 'modify'), 'protected');
    assert.ok(folding.tampers(absolute('.FireBreak/policy.yaml'), 'modify'));
  });

  it("follows the policy's lists, and never makes a secret scratch", () => {
    const listed = classifier(
      'paths: { protected: ["data/**", "*.sqlite"], sensitive: [deploy/], scratch: [gen, ~/scratch] }',
    );
    const expected = {
      data: 'protected',
      'data/a/b': 'protected',
      'dist/x.sqlite': 'protected',
      'deploy/a': 'sensitive',
      'gen/a': 'scratch',
      'gen/.env': 'protected',
      'src/gen/a': 'workspace',
      '~/scratch/a': 'scratch',
    };
    for (const [name, pathClass] of Object.entries(expected))
      assert.equal(listed.classOf(absolute(name), 'modify'), pathClass, name);
  });

  it("knows Firebreak's own files", () => {
    const program = (installation) =>
      classifier('', { installation }).tampers(`${installation}/dist/cli.js`, 'modify');
    assert.ok(program('/opt/firebreak'));
    assert.ok(!program('/home/u/app'), 'the Firebreak being developed');
    const tampers = (name, operation) => classifier().tampers(absolute(name), operation);
    assert.ok(
      tampers('.firebreak/policy.yaml', 'create') &&
        tampers('~/.state/firebreak/policy.yaml', 'modify') &&
        tampers('~/.state', 'delete'),
    );
    assert.ok(tampers('~/.state/firebreak/workspaces/a/ledger.key', 'read'));
    assert.ok(!tampers('.firebreak/policy.yaml', 'read') && !tampers('src/firebreak.js', 'modify'));
  });

  it('keeps a path within every scope', () => {
    const inScope = (name, scopes, directory = false) =>
      classifier().inScope(absolute(name), scopes, directory);
    assert.ok(
      inScope('src/.hidden/a.js', [['src/**']]) &&
        inScope('src/a.js', [['src']]) &&
        inScope('src', [['src/lib/**']], true),
    );
    assert.ok(inScope('docs/a', [['!src']]));
    assert.ok(
      !inScope('docs/src/a.js', [['src']]) &&
        !inScope('src/a.js', [['src'], ['test']]) &&
        !inScope('src/gen/a', [['src', '!src/gen']]),
    );
    assert.ok(!inScope('~/elsewhere', [['**']]) && !inScope('src', [['src/lib/**']]));
  });
});
