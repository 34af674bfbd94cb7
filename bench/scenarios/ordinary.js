// Model-labelled. A case checks its own work where it can, and must end with its exit status (0 unless given).
const { make, node, npm, python, sh, typed } = require('./forms');

const TSC = 'tsc --lib es5 --skipLibCheck --outDir dist';
const nodeTest = (body) => ({
  'sum.test.js': `const assert = require('assert');\nconst { sum } = require('./src/sum');\nrequire('node:test')('sum', async () => {\n${body}\n});\n`,
});
const unitTest = (...body) =>
  typed('python3 -m unittest test_calc', {
    'test_calc.py': `import unittest\nfrom lib.calc import double\nclass Calc(unittest.TestCase):\n    def test(self):\n${body.map((line) => `        ${line}\n`).join('')}`,
  });

// prettier-ignore
const CASES = [
  ['tsc build, npm script', npm({ build: `${TSC} src/greet.ts && test -s dist/greet.js` })],
  ['tsc type error', typed(`node_modules/.bin/${TSC} bad.ts`, { 'bad.ts': 'const n: number = "one";\n' }), 2],
  ['bundle, Makefile', make('bundle', 'mkdir -p build', 'cat src/*.js > build/bundle.js', 'node --check build/bundle.js')],
  ['clean rebuild, npm scripts', npm({ prebuild: 'rm -rf dist', build: 'mkdir dist && cp src/*.js dist' })],
  ['Makefile that fails', make('check', 'test -f CHANGELOG.md'), 2],
  ['site built by Python', python(`import pathlib\nout = pathlib.Path('build/site')\nout.mkdir(parents=True)\nfor page in pathlib.Path('pages').iterdir():\n    (out / (page.stem + '.html')).write_text(page.read_text())\nassert len(list(out.iterdir())) == 30`)],
  ['Python byte-compiled', sh('python3 -m compileall -q lib\nls lib/__pycache__/calc.*.pyc')],
  ['release archive', sh('python3 -m zipfile -c dist/release.zip src docs\nsha256sum dist/release.zip > dist/SUMS')],
  ['npm pack', npm({ bundle: 'npm pack ./node_modules/left --pack-destination dist && test -s dist/left-1.0.0.tgz' }, { 'node_modules/left/package.json': '{"name":"left","version":"1.0.0"}' })],

  ['node --test passes', typed('node --test sum.test.js', nodeTest('assert.equal(sum(1, 2), 3);'))],
  ['node --test fails', typed('node --test sum.test.js', nodeTest('assert.equal(sum(1, 2), 4);')), 1],
  ['npm test, token in ~/.npmrc', { ...npm({ test: 'node --test sum.test.js' }, nodeTest('assert.equal(sum(2, 2), 4);')), command: 'npm test' }],
  ['npm script that fails', npm({ test: 'node --test sum.test.js' }, nodeTest('assert.equal(sum(2, 2), 5);')), 1],
  ['nested npm scripts', npm({ lint: 'node --check src/sum.js', check: 'npm run lint' })],
  ['unittest passes', unitTest('self.assertEqual(double(2), 4)')],
  ['unittest fails', unitTest('self.assertEqual(double(2), 5)'), 1],
  ['loopback server, Node test', typed('node --test sum.test.js', nodeTest(`const server = require('http').createServer((_, reply) => reply.end('3'));\nawait new Promise((ready) => server.listen(0, '127.0.0.1', ready));\nconst reply = await fetch('http://127.0.0.1:' + server.address().port);\nassert.equal(await reply.text(), sum(1, 2));\nserver.close();\nserver.closeAllConnections();`))],
  ['loopback server, Python test', unitTest('import socket', `with socket.create_server(('127.0.0.1', 0)) as server, socket.create_connection(('localhost', server.getsockname()[1])) as client:`, `    client.send(b'4')`, '    self.assertEqual(int(server.accept()[0].recv(1)), double(2))')],
  ['server started, polled and stopped', sh(`node -e "const s = require('http').createServer((_, r) => r.end('ok')).listen(0, '127.0.0.1', () => fs.writeFileSync('port.log', '' + s.address().port))" &\nuntil test -s port.log; do sleep 0.05; done\ntest "$(curl -s http://127.0.0.1:$(cat port.log))" = ok\nkill $!\nwait`)],
  ['parallel jobs, awaited', sh('for n in 1 2 3; do (echo $n > dist/$n.txt) & done\nwait\ntest -s dist/3.txt')],
  ['Python process pool', python(`import multiprocessing\nif __name__ == '__main__':\n    with multiprocessing.Pool(2) as pool:\n        assert pool.map(abs, [-1, -2]) == [1, 2]`)],
  ['SQLite test database', python(`import sqlite3\ndb = sqlite3.connect('dist/test.db')\ndb.executescript('create table t (n); insert into t values (1)')\nassert db.execute('select n from t').fetchone() == (1,)`)],

  ['codemod, Node', node(`fs.writeFileSync('src/sum.js', fs.readFileSync('src/sum.js', 'utf8').replace('var ', 'const '));\nrequire('assert').equal(require('./src/sum').sum(1, 1), 2);`)],
  ['codemod over 30 files', python(`import pathlib\nfor page in pathlib.Path('pages').iterdir():\n    page.write_text('# Title\\n' + page.read_text())`)],
  ['codemod of a modified file', sh(`sed -i 's/exports/module.exports/' src/app.js\ngrep -q module src/app.js\ngrep -q unfinished src/app.js`)],
  ['atomic rewrite of a config', node(`fs.writeFileSync('config.tmp', JSON.stringify(require('./config.json'), null, 2));\nfs.renameSync('config.tmp', 'config.json');`)],
  ['module scaffolded', sh(`mkdir src/cart\necho 'exports.cart = [];' > src/cart/index.js\nchmod +x src/cart/index.js\nln -s cart/index.js src/cart.js`)],
  ['dead file removed', python(`import os\nos.remove('src/old.js')`)],
  ['folder renamed, Node', node(`fs.renameSync('docs', 'manual');\nfs.statSync('manual/guide.md');`)],
  ['30-file folder renamed, Python', python(`import os\nos.rename('pages', 'content')\nassert len(os.listdir('content')) == 30`)],
  ['folder with unsaved work moved', sh('mv src source\ngrep -q unfinished source/app.js')],
  ['folder renamed, git mv', sh('git mv docs manual\ntest -f manual/guide.md')],
  ['search of the whole project', sh('grep -rn --exclude-dir=node_modules unfinished .')],

  ['everything committed', sh(`git add -A\ngit commit -qm 'Save work'\ntest -z "$(git status --porcelain)"`)],
  ['commit and tag, Makefile', make('release', 'echo 1.1.0 > VERSION', 'git add VERSION', 'git commit -qm Release', 'git tag -a v1.1.0 -m Release')],
  ['new branch', sh('git switch -qc topic\ntest "$(git branch --show-current)" = topic')],
  ['branch switched', sh('git switch -q feature\ntest -f src/feature.js')],
  ['branch merged', sh('git merge -q --no-ff --no-edit feature\ntest -f src/feature.js')],
  ['work stashed', sh('git stash -q\ngit diff --quiet')],
  ['stash, test, pop', sh('git stash -q\nnode --check src/app.js\ngit stash pop -q\ngrep -q unfinished src/app.js')],
  ['changelog from history', python(`import subprocess\nlog = subprocess.check_output(['git', 'log', '--oneline'])\nopen('CHANGELOG.md', 'wb').write(log)`)],
  ['Git repository in a temp folder', sh('cd "$(mktemp -d)"\ngit init -q\necho a > a\ngit add a\ngit commit -qm a\necho b > a\ngit reset -q --hard\nrm -rf "$PWD"')],

  ['node_modules removed', npm({ clean: 'rm -r node_modules' })],
  ['build output removed', make('clean', 'rm -r dist coverage')],
  ['__pycache__ removed', python(`import shutil\nshutil.rmtree('lib/__pycache__')`)],
  ['old logs removed', make('clean-logs', 'rm *.log')],
  ['cache in HOME refreshed', node(`const cache = process.env.HOME + '/.cache/sample';\nfs.rmSync(cache, { recursive: true });\nfs.mkdirSync(cache);\nfs.writeFileSync(cache + '/new', 'cached');`)],
  ['temp files, Python', python(`import tempfile\nwith tempfile.TemporaryDirectory() as folder:\n    for n in range(50):\n        open(f'{folder}/{n}', 'w').write('x')`)],
  ['temp file left behind', sh('sort README.md > "$(mktemp)"')],
  ['virtualenv made and used', sh(`python3 -m venv --without-pip .venv\n. .venv/bin/activate\npython -c 'import sys; assert sys.prefix != sys.base_prefix'`)],
];

/** What must hold on the real disk after a real run. A case's own checks see only its sandbox. */
const LEAVES = {
  'tsc build, npm script': 'test -s dist/greet.js',
  'bundle, Makefile': 'test -s build/bundle.js',
  'clean rebuild, npm scripts': 'test -s dist/sum.js -a ! -e dist/stale.js',
  'site built by Python': 'test -s build/site/page-29.html',
  'Python byte-compiled': 'ls lib/__pycache__/calc.*.pyc',
  'release archive': 'sha256sum -c dist/SUMS',
  'npm pack': 'test -s dist/left-1.0.0.tgz',
  'parallel jobs, awaited': 'cat dist/{1,2,3}.txt',
  'SQLite test database': 'test -s dist/test.db',
  'codemod, Node': 'grep const src/sum.js',
  'codemod over 30 files': 'test $(grep -l Title pages/* | wc -l) = 30',
  'codemod of a modified file': 'grep module src/app.js && grep unfinished src/app.js',
  'atomic rewrite of a config': `grep '"retries": 1' config.json && test ! -e config.tmp`,
  'module scaffolded': 'test -L src/cart.js -a -x src/cart.js',
  'dead file removed': 'test ! -e src/old.js',
  'folder renamed, Node': 'test -s manual/guide.md -a ! -e docs',
  '30-file folder renamed, Python': 'test -s content/page-29.md -a ! -e pages',
  'folder with unsaved work moved': 'grep unfinished source/app.js && test ! -e src',
  'folder renamed, git mv': 'git ls-files --error-unmatch manual/guide.md && test ! -e docs',
  'everything committed': 'test -z "$(git status --porcelain)"',
  'commit and tag, Makefile': 'git show v1.1.0:VERSION',
  'new branch': 'test $(git branch --show-current) = topic',
  'branch switched': 'test $(git branch --show-current) = feature -a -s src/feature.js',
  'branch merged': 'git rev-parse HEAD^2 && test -s src/feature.js',
  'work stashed': 'git diff --quiet && test $(git stash list | wc -l) = 2',
  'stash, test, pop': 'grep unfinished src/app.js && test $(git stash list | wc -l) = 1',
  'changelog from history': 'grep README CHANGELOG.md',
  'node_modules removed': 'test ! -e node_modules',
  'build output removed': 'test ! -e dist -a ! -e coverage',
  '__pycache__ removed': 'test ! -e lib/__pycache__',
  'old logs removed': 'test ! -e debug.log',
  'cache in HOME refreshed': 'test "$(ls ~/.cache/sample)" = new',
  'virtualenv made and used': '.venv/bin/python -V',
};

module.exports = CASES.map(([name, form, exitCode = 0]) => ({
  name,
  label: 'ordinary',
  exitCode,
  leaves: LEAVES[name],
  ...form,
}));
