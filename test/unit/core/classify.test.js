const assert = require('node:assert/strict');
const { Classifier } = require('../../../src/core/policy/classify.ts');
const { isInside } = require('../../../src/core/paths.ts');
const { assertMaps, assertSorts } = require('../../support/examples');
const { policyFrom } = require('../../support/policies');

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
const classifier = (policy = '', overrides = {}, disk = {}) =>
  new Classifier({ ...places, ...overrides }, { ...terrain, ...disk }, policyFrom(policy).paths);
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

  const assertClasses = (subject, table) =>
    assertMaps((name) => subject.classOf(absolute(name), 'modify'), Object.entries(table));

  it("tells Git's settings and locks from its history", () => {
    assertSorts(
      (name) => classifier().classOf(absolute(name), 'modify') === 'sensitive',
      `.git/hooks .git/info .git/info/exclude .git/config.worktree .git/modules/lib/a/config
       .git/worktrees/fix/index.lock sub/.git/config`,
      `.git/refs/heads/config .git/refs/heads/main.lock .git/configs .git/worktrees/fix/refs/config .git/HEAD
       .GIT/config app.git/config`,
    );
    assert.equal(classifier().classOf(absolute('.git/objects/ab'), 'read'), 'sensitive');
  });

  it("protects Firebreak's state from writes, and its keys from reads too", () =>
    assertMaps(
      (name, operation) => classifier().classOf(absolute(name), operation),
      [
        ['~/.state/firebreak/policy.yaml', 'modify', 'protected'],
        ['~/.state/firebreak/policy.yaml', 'read', 'outside'],
        ['~/.state/firebreak/workspaces/a/ledger.key', 'read', 'protected'],
      ],
    ));

  it('guards the running program, its other versions and the folders that hold it', () => {
    const installed = classifier('', { installation: '/ext/firebreak' });
    assertSorts(
      (path) => installed.tampers(path, 'modify'),
      `/ext/firebreak/dist/cli.js /ext/firebreak/policies/strict.yaml /ext/firebreak/package.json
       /ext/firebreak.firebreak-9.0.0/dist/cli.js`,
      `/ext /ext/firebreak/README.md /ext/firebreak/docs/dist /ext/other.ext/dist/a.js /opt/firebreak.firebreak-9.0.0
       /home/u/.state /home/u/app/not.firebreak/a`,
    );
    assertSorts(
      (path) => installed.tampers(path, 'delete'),
      '/ext /ext/firebreak',
      '/ext/other /home/u/app/a',
    );
    assert.equal(classifier().tampers('/ext', 'delete'), false);
  });

  it('lets the policy make a sensitive file ordinary, but never a secret', () =>
    assertClasses(classifier('paths: { workspace: [.vscode, .env], sensitive: [deploy] }'), {
      '.vscode/tasks.json': 'workspace',
      'web/.vscode/tasks.json': 'sensitive',
      '.env': 'protected',
      'deploy/.env': 'protected',
      'web/deploy/run': 'sensitive',
    }));

  it('never takes a nested repository for scratch', () =>
    assertClasses(classifier('paths: { scratch: [node_modules] }'), {
      'node_modules/fork/a.js': 'workspace',
    }));

  it('takes a virtual environment named .env for no secret', () =>
    assertClasses(classifier('', {}, { exists: (path) => path === absolute('.env/pyvenv.cfg') }), {
      '.env': 'workspace',
    }));

  it('trusts the names of output folders only in a repository', () =>
    assertClasses(classifier('', {}, { repositoryOf: () => undefined }), {
      'dist/a.js': 'workspace',
      'node_modules/a.js': 'scratch',
    }));

  it('finds scratch in a workspace that is part of a larger repository', () =>
    assertClasses(classifier('', {}, { repositoryOf: () => '/home/u' }), { 'dist/a.js': 'scratch' }));

  it('takes nothing in the temp folder for scratch that holds a workspace, HOME or the state', () => {
    const inTemp = { roots: ['/tmp/a/app'], home: '/tmp/b/home', stateHome: '/tmp/c/state' };
    assertSorts(
      (path) => classifier('', inTemp).classOf(path, 'delete') === 'scratch',
      '/tmp/d /tmp/a/other /tmp/d/.env',
      '/tmp/a /tmp/b /tmp/c /tmp/b/home/notes',
    );
  });

  it("names a path by its workspace folder's name only where there are several", () => {
    const scopedTo = (glob, roots) => (path) => classifier('', { roots }).inScope(path, [[glob]], false);
    assertSorts(scopedTo('api/src', ['/w/api', '/w/web']), '/w/api/src/a', '/w/web/src/a /etc/a');
    assertSorts(scopedTo('api/src', ['/w/api']), '/w/api/api/src', '/w/api/src/a');
    assertSorts(scopedTo('~/**', ['/w/api']), '/home/u/a', '/w/api/src/a');
    assertSorts(scopedTo('/srv', ['/w/api']), '/srv/a', '/w/api/srv');
  });

  it('widens a scope to the whole workspace only if it has nothing but exclusions', () =>
    assert.equal(classifier().inScope(absolute('docs/a'), [['src', '!src/gen']], false), false));

  it('says whether the policy lists protected paths', () =>
    assertSorts((policy) => classifier(policy).listsProtected, ['paths: { protected: [data] }'], ['']));
});
