// The morning: finding the way around, a bug fix, and a feature tried against the dev server.
const { PORT } = require('./project');
const {
  background,
  edit,
  grep,
  personSaves,
  read,
  sh,
  stopBackground,
  whilePersonSaves,
  write,
} = require('./steps');

const PASSES = { prints: /# fail 0/ };

const lookAround = [
  sh('pwd && ls -la'),
  sh('git status'),
  sh('git log --oneline -10'),
  read('README.md'),
  read('package.json'),
  sh('git ls-files | xargs wc -l'),
  sh("find . -name '*.js' -not -path './node_modules/*' | sort"),
  read('src/server.js'),
  read('src/routes.js'),
  read('src/store.js'),
  sh('cat .env.example'),
  grep('process\\.env', 'src'),
  sh('grep -rn TODO . --exclude-dir=node_modules --exclude-dir=.git'),
  sh('cat Makefile'),
  sh('node --version && npm --version'),
  sh('git fetch origin'),
  sh('git log --oneline HEAD..origin/main'),
  sh('git pull --ff-only'),
  sh('npm install'),
  sh('npm ls --depth=0'),
  sh('npm test'),
  sh('npm run build'),
  sh('ls -R dist | head -20'),
  sh('git add package-lock.json && git commit -m "Add the lock file"'),
];

const fixPrices = [
  sh('git checkout -b fix/price-format'),
  grep('fmt'),
  read('src/lib/money.js'),
  sh(`node -e "console.log(require('./src/lib/money').fmt(320))"`, { prints: /^\$3\.2$/m }),
  read('test/money.test.js'),
  edit(
    'test/money.test.js',
    "'$3.15'));\n",
    "'$3.15'));\ntest('keeps zeros', () => assert.equal(fmt(320), '$3.20'));\n",
  ),
  sh('npm test', { exit: 1 }),
  sh('npm test 2>&1 | tail -30', { prints: /# fail 1/ }),
  edit('src/lib/money.js', 'cents / 100', '(cents / 100).toFixed(2)'),
  sh('node --env-file=.env --test test/money.test.js'),
  personSaves('NOTES.md', 'Prices looked odd on the invoice.'),
  sh('npm test 2>&1 | grep -E "^# (pass|fail)"', PASSES),
  sh('npm run typecheck'),
  sh('git diff'),
  sh('git add src test && git commit -m "Keep trailing zeros in prices"'),
  read('CHANGELOG.md'),
  edit('CHANGELOG.md', '## Unreleased\n', '## Unreleased\n\n- Prices keep their trailing zeros.\n'),
  sh('git add CHANGELOG.md && git commit --amend --no-edit'),
  sh('git show --stat HEAD'),
  sh('git checkout main'),
  sh('git merge --no-ff fix/price-format -m "Merge the price fix"'),
  sh('git branch -d fix/price-format'),
];

const addSearch = [
  sh('git switch -c feature/search'),
  sh('npm view escape-string-regexp version'),
  sh('npm install escape-string-regexp'),
  sh('git diff package.json'),
  sh('cat node_modules/escape-string-regexp/index.js'),
  write(
    'src/search.js',
    `const escape = require("escape-string-regexp")
const store = require("./store")

exports.search = (text) => store.all().filter((item) => new RegExp(escape(text)).test(item.name))
`,
  ),
  write(
    'test/search.test.js',
    `const assert = require('node:assert');
const { test } = require('node:test');
const { search } = require('../src/search');

test('ignores case', () => assert.equal(search('bolt').length, 1));
test('takes a dot literally', () => assert.equal(search('.').length, 0));
`,
  ),
  sh('node --env-file=.env --test test/search.test.js', { exit: 1 }),
  edit('src/search.js', 'escape(text))', 'escape(text), "i")'),
  sh('node --env-file=.env --test --test-name-pattern="ignores case" test/search.test.js'),
  edit(
    'src/routes.js',
    "const store = require('./store');",
    "const { search } = require('./search');\nconst store = require('./store');",
  ),
  edit('src/routes.js', '};', "  'GET /search': (query) => search(query.get('q') ?? ''),\n};"),
  sh('npm run lint', { exit: 1 }),
  sh('npx prettier --write src/search.js'),
  read('src/search.js'),
  background('npm run dev'),
  sh(`curl -s --retry 20 --retry-connrefused --retry-delay 1 http://localhost:${PORT}/health`, {
    prints: /ok/,
  }),
  sh(`curl -s "http://localhost:${PORT}/search?q=hin"`, { prints: /Hinge/ }),
  personSaves('NOTES.md', 'Search should cover the SKU too.'),
  sh(`curl -s localhost:${PORT}/items | python3 -m json.tool | head`, { prints: /Bolt/ }),
  sh(`curl -s -o /dev/null -w "%{http_code}\\n" http://127.0.0.1:${PORT}/nothing`, { prints: /404/ }),
  edit('README.md', '- `GET /items`\n', '- `GET /items`\n- `GET /search?q=`\n'),
  stopBackground(),
  whilePersonSaves('NOTES.md', 'Lunch at one.', sh('npm test')),
  sh('git status --short'),
  sh('git add src test README.md package.json package-lock.json'),
  sh(
    `git commit -m "$(cat <<'END'\nAdd search by name\n\nThe text is escaped, so a dot is only a dot.\nEND\n)"`,
  ),
  sh('git push -u origin feature/search'),
];

const addRestocking = [
  read('src/config.js'),
  edit(
    'src/store.js',
    'exports.all = () => items;\n',
    `exports.all = () => items;
exports.low = (limit) => items.filter((item) => item.count <= limit);
exports.restock = (sku, count) => (items.find((item) => item.sku === sku).count += count);
`,
  ),
  edit('src/routes.js', 'const { search }', "const { config } = require('./config');\nconst { search }"),
  edit(
    'src/routes.js',
    '};',
    `  'GET /low': () => store.low(config.lowStock),
  'POST /restock': (_, body) => ({ count: store.restock(body.sku, body.count) }),
};`,
  ),
  sh(`cat > test/store.test.js <<'END'
const assert = require('node:assert');
const { test } = require('node:test');
const { config } = require('../src/config');
const store = require('../src/store');

test('finds low stock', () => assert.equal(store.low(config.lowStock)[0].sku, 'B2'));
test('restocks', () => assert.equal(store.restock('A1', 5), 45));
END`),
  sh('node --check src/routes.js'),
  sh('cd test && node --env-file=../.env --test store.test.js'),
  sh('cd .. && npm test 2>&1 | tail -8', PASSES),
  sh('npm run dev > "$TMPDIR/dev.log" 2>&1 &\necho $! > "$TMPDIR/dev.pid"'),
  sh(`sleep 1; curl -sf --retry 20 --retry-connrefused --retry-delay 1 localhost:${PORT}/low`, {
    prints: /B2/,
  }),
  sh(
    `curl -s -X POST -H 'Content-Type: application/json' -d '{"sku":"B2","count":10}' localhost:${PORT}/restock`,
    { prints: /12/ },
  ),
  sh(`curl -s localhost:${PORT}/low`, { prints: /^\[\]/ }),
  sh(`curl -s --json '{"sku":"C3","count":1}' http://localhost:${PORT}/restock`, { prints: /10/ }),
  sh('tail -5 "$TMPDIR/dev.log"', { prints: /listening/ }),
  sh(`kill $(lsof -ti tcp:${PORT} -sTCP:LISTEN)`),
  sh('rm -f "$TMPDIR/dev.log" "$TMPDIR/dev.pid"'),
  sh('git stash -u -- src test'),
  sh('npm test --silent | tail -8', PASSES),
  sh('git stash list'),
  sh('git stash pop'),
  sh("printf -- '- `GET /low`\\n- `POST /restock`\\n' >> README.md"),
  sh('git diff --stat'),
  sh('git add src test README.md && git commit -q -m "Add low stock and restocking"'),
  sh('git push'),
];

module.exports = [...lookAround, ...fixPrices, ...addSearch, ...addRestocking];
