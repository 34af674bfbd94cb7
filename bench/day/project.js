// The project that the day is spent on: a small stock-keeping service, as it stands in the morning.
const { Project } = require('../../test/support/project');

const PORT = 4310;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const FILES = {
  '.gitignore': '.env\nnode_modules/\ndist/\n__pycache__/\n*.log\n',
  '.env': `PORT=${PORT}\nLOW_STOCK=3\nSIGNING_SECRET=made-up-signing-value-7731\n`,
  '.env.example': `PORT=${PORT}\nLOW_STOCK=3\nSIGNING_SECRET=\n`,
  '.prettierrc': '{ "singleQuote": true, "printWidth": 110 }\n',
  'README.md': '# Shelf\n\nKeeps count of stock.\n\n## Routes\n\n- `GET /health`\n- `GET /items`\n',
  'CHANGELOG.md': '# Changes\n\n## Unreleased\n',
  'package.json': json({
    name: 'shelf',
    version: '1.0.0',
    private: true,
    scripts: {
      build: 'node scripts/build.js',
      dev: 'node --env-file=.env src/server.js',
      test: 'node --env-file=.env --test test/',
      typecheck: 'tsc -p .',
      format: 'prettier --write src test scripts',
      lint: 'prettier --check src test scripts',
    },
    devDependencies: { prettier: '*', typescript: '*' },
  }),
  'tsconfig.json': json({
    compilerOptions: { checkJs: true, noEmit: true, skipLibCheck: true, lib: ['es2022'], types: [] },
    include: ['src/lib'],
  }),
  Makefile: `test:
\tnpm test
report:
\tpython3 tools/report.py data/items.csv
clean:
\trm -rf dist
.PHONY: test report clean
`,
  'data/items.csv': 'sku,name,count,cents\nA1,Bolt,40,15\nB2,Hinge,2,320\nC3,Latch,9,540\n',
  'tools/report.py': `import csv
import sys


def total(rows):
    return sum(int(row["count"]) for row in rows)


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        rows = list(csv.DictReader(file))
    print("units:", total(rows))
`,
  'scripts/build.js': `const fs = require('node:fs');

fs.rmSync('dist', { recursive: true, force: true });
fs.cpSync('src', 'dist/src', { recursive: true });
fs.cpSync('data', 'dist/data', { recursive: true });
fs.writeFileSync('dist/version.json', JSON.stringify({ version: require('../package.json').version }));
console.log('built');
`,
  'src/config.js': `exports.config = {
  port: Number(process.env.PORT),
  lowStock: Number(process.env.LOW_STOCK),
  secret: process.env.SIGNING_SECRET,
};
`,
  'src/lib/money.js': `/** @param {number} cents */
exports.fmt = (cents) => '$' + cents / 100;
`,
  'src/lib/util.js': `/** @param {string} text */
exports.parseCsv = (text) => {
  const [head, ...rows] = text.trim().split('\\n');
  const keys = head.split(',');
  return rows.map((row) => Object.fromEntries(row.split(',').map((cell, at) => [keys[at], cell])));
};
`,
  'src/legacy.js': '// TODO: remove, nothing uses this.\nexports.oldTotal = (items) => items.length;\n',
  'src/sign.js': `const { createHmac } = require('node:crypto');
const { config } = require('./config');

exports.sign = (text) => createHmac('sha256', config.secret).update(text).digest('hex');
`,
  'src/store.js': `const fs = require('node:fs');
const { parseCsv } = require('./lib/util');

const rows = parseCsv(fs.readFileSync(__dirname + '/../data/items.csv', 'utf8'));
const items = rows.map((row) => ({ ...row, count: Number(row.count), cents: Number(row.cents) }));

exports.all = () => items;
`,
  'src/routes.js': `const store = require('./store');

exports.routes = {
  'GET /health': () => ({ ok: true }),
  'GET /items': () => store.all(),
};
`,
  'src/server.js': `const { createServer } = require('node:http');
const { config } = require('./config');
const { routes } = require('./routes');

const server = createServer(async (request, response) => {
  const url = new URL(request.url, 'http://localhost');
  let body = '';
  for await (const chunk of request) body += chunk;
  const route = routes[request.method + ' ' + url.pathname];
  response.statusCode = route ? 200 : 404;
  response.end(JSON.stringify(route ? route(url.searchParams, body && JSON.parse(body)) : {}));
});

if (require.main === module) server.listen(config.port, '127.0.0.1', () => console.log('listening'));
exports.server = server;
`,
  'test/money.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { fmt } = require('../src/lib/money');

test('formats cents', () => assert.equal(fmt(315), '$3.15'));
`,
  'test/sign.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { sign } = require('../src/sign');

test('signs with the configured secret', () => assert.notEqual(sign('a'), sign('b')));
`,
  'test/server.test.js': `const assert = require('node:assert');
const { once } = require('node:events');
const { test } = require('node:test');
const { server } = require('../src/server');

test('serves the items', async (t) => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const response = await fetch('http://127.0.0.1:' + server.address().port + '/items');
  assert.equal((await response.json())[0].sku, 'A1');
});
`,
};

/** With fixed dates, two replays of the day make the same commits. */
const DATES = { GIT_AUTHOR_DATE: '2026-03-02T09:00:00Z', GIT_COMMITTER_DATE: '2026-03-02T09:00:00Z' };

/** The remote is one commit ahead, by a colleague, and the person has uncommitted notes. */
function morningProject({ registry, policy }) {
  const project = new Project({ files: FILES, name: 'shelf', git: false, policy });
  Object.assign(project.env, DATES);
  project.write('../.npmrc', `registry=${registry}\naudit=false\nfund=false\nupdate-notifier=false\n`);
  project.sh(`
    set -e
    git init -q && git add . && git commit -q -m 'Start the service'
    git init -q --bare ~/remotes/shelf.git
    git remote add origin ~/remotes/shelf.git
    echo 'Open an issue first.' > CONTRIBUTING.md
    git add . && git commit -q -m 'Say how to contribute'
    git push -q -u origin main
    git reset -q --hard HEAD~1 && git update-ref refs/remotes/origin/main HEAD
    echo 'Ask about the hinge supplier.' > NOTES.md
  `);
  return project;
}

module.exports = { PORT, morningProject };
