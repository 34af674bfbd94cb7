// The afternoon: a clean-up, the Python report, a rebase with a conflict, an experiment and a release.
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

const cleanUp = [
  sh('git switch main'),
  sh('git switch -c chore/clean-up'),
  sh('npm ci'),
  sh('grep -rn "legacy\\|oldTotal" src test'),
  sh('git rm src/legacy.js'),
  sh('git mv src/lib/util.js src/lib/csv.js'),
  sh('npm test 2>&1 | tail -20', { prints: /# fail 1/ }),
  grep('lib/util', 'src'),
  sh("sed -i 's#lib/util#lib/csv#' src/store.js"),
  sh("grep -rl 'fmt' src test | xargs sed -i 's/\\bfmt\\b/formatCents/g'"),
  sh('git diff --stat HEAD'),
  write(
    'scripts/add-strict.js',
    `const fs = require('node:fs');
for (const name of fs.readdirSync('src/lib')) {
  const path = 'src/lib/' + name;
  fs.writeFileSync(path, '"use strict"\\n' + fs.readFileSync(path, 'utf8'));
}
`,
  ),
  sh('node scripts/add-strict.js'),
  sh('rm scripts/add-strict.js'),
  sh('head -3 src/lib/*.js'),
  sh('npm run format'),
  sh('mkdir -p test/lib && mv test/money.test.js test/lib/'),
  edit('test/lib/money.test.js', '../src', '../../src'),
  write(
    'test/lib/csv.test.js',
    `const assert = require('node:assert');
const { test } = require('node:test');
const { parseCsv } = require('../../src/lib/csv');

test('reads Windows line ends', () => assert.deepEqual(parseCsv('a,b\\r\\n1,2\\r\\n'), [{ a: '1', b: '2' }]));
`,
  ),
  sh('node --test test/lib/', { exit: 1 }),
  read('src/lib/csv.js'),
  edit('src/lib/csv.js', "split('\\n')", 'split(/\\r?\\n/)'),
  sh('for file in test/lib/*.test.js; do node --test "$file" | grep "^# fail"; done', PASSES),
  personSaves('docs-draft.md', 'How we count stock, for the wiki.'),
  sh('npx tsc -p . && echo types ok'),
  sh('make test'),
  sh('git add -A src test scripts && git status --short'),
  sh('git commit -m "Remove dead code, and name things for what they do"'),
];

const extendReport = [
  read('tools/report.py'),
  sh('make report', { prints: /units: 51/ }),
  sh('head -5 data/items.csv'),
  sh("awk -F, 'NR > 1 { sum += $3 * $4 } END { print sum }' data/items.csv", { prints: /6100/ }),
  edit(
    'tools/report.py',
    'if __name__',
    'def value(rows):\n    return sum(int(row["count"]) * int(row["cents"]) for row in rows)\n\n\nif __name__',
  ),
  edit('tools/report.py', 'total(rows))\n', 'total(rows))\n    print("cents:", value(rows))\n'),
  sh('python3 tools/report.py data/items.csv', { prints: /cents: 6100/ }),
  write(
    'tools/test_report.py',
    `import unittest

from report import value


class Value(unittest.TestCase):
    def test_multiplies(self):
        self.assertEqual(value([{"count": "2", "cents": "5"}]), 10)
`,
  ),
  sh('python3 -m unittest discover -s tools'),
  sh(`python3 - <<'END'
with open("data/items.csv", "a") as file:
    for number in range(3):
        file.write(f"D{number},Washer {number},{20 + number},4\\n")
END`),
  sh('cut -d, -f1 data/items.csv | sort | uniq -d | wc -l', { prints: /^0/ }),
  sh(
    'sample=$(mktemp) && head -2 data/items.csv > "$sample" && python3 tools/report.py "$sample"; rm "$sample"',
    { prints: /units: 40/ },
  ),
  sh('make report > "$TMPDIR/report.txt" && cat "$TMPDIR/report.txt"'),
  edit('Makefile', 'clean:\n', 'test-tools:\n\tpython3 -m unittest discover -s tools\nclean:\n'),
  whilePersonSaves('docs-draft.md', 'Count on Fridays.', sh('make test-tools test')),
  sh('find . -name __pycache__ -type d -not -path "./node_modules/*" -prune -exec rm -rf {} +'),
  edit('README.md', '- `GET /items`\n', '- `GET /items`\n\nRun `make report` for totals.\n'),
  sh('git add tools data Makefile README.md && git commit -m "Report the value of the stock"'),
  sh('git checkout main && git merge --ff-only chore/clean-up'),
  sh('git branch -d chore/clean-up'),
];

const rebaseFeature = [
  sh('git log --oneline --graph --all | head -20'),
  sh('git checkout feature/search'),
  sh('git rebase main', { exit: 1 }),
  sh('git diff --name-only --diff-filter=U', { prints: /README/ }),
  read('README.md'),
  write(
    'README.md',
    '# Shelf\n\nKeeps count of stock. Run `make report` for totals.\n\n## Routes\n\n- `GET /health`\n- `GET /items`\n- `GET /search?q=`\n',
  ),
  sh('git add README.md && GIT_EDITOR=true git rebase --continue'),
  sh('git status -sb'),
  sh('npm install'),
  sh('npm run lint && npm test'),
  sh('git switch main && git merge feature/search'),
  sh('git blame -L1,5 src/routes.js'),
];

const experiment = [
  sh('git checkout -b try/uptime'),
  sh('npm i ms && npm i -D picocolors'),
  sh(`node -p "require('ms')(90000)"`, { prints: /2m/ }),
  edit('src/routes.js', '({ ok: true })', "({ ok: true, up: require('ms')(process.uptime() * 1000) })"),
  sh('cp src/server.js src/server.js.bak'),
  edit(
    'src/server.js',
    "  let body = '';",
    "  console.log(require('picocolors').dim(url.pathname));\n  let body = '';",
  ),
  background('npm run dev'),
  sh(`curl -si --retry 20 --retry-connrefused --retry-delay 1 localhost:${PORT}/health`, { prints: /"up"/ }),
  sh(`for path in items low search; do curl -s localhost:${PORT}/$path | wc -c; done`),
  stopBackground(),
  sh('diff src/server.js.bak src/server.js', { exit: 1 }),
  sh('mv src/server.js.bak src/server.js'),
  sh('npm uninstall picocolors'),
  sh(`node --env-file=.env -e "console.log(require('./src/sign').sign('x').length)"`, { prints: /64/ }),
  sh('NODE_ENV=test npm test > test-output.log 2>&1; tail -8 test-output.log', PASSES),
  sh('rm test-output.log'),
  sh('git commit -am "WIP: uptime"'),
  sh('git reset --soft HEAD~1'),
  sh('git commit -m "Show the uptime in the health check"'),
  edit('src/store.js', 'exports.all =', "console.log('DEBUG', items);\nexports.all ="),
  sh(`node -e "require('./src/store')" | head -3`, { prints: /DEBUG/ }),
  sh('git checkout -- src/store.js'),
  sh('git switch - && git cherry-pick try/uptime'),
  sh('git branch -D try/uptime'),
];

const release = [
  personSaves('NOTES.md', 'Tell the warehouse about 1.1.'),
  sh('npm pkg set scripts.check="npm run lint && npm run typecheck && npm test"'),
  edit('package.json', '"build":', '"test:lib": "node --env-file=.env --test test/lib/",\n    "build":'),
  sh('npm run test:lib'),
  sh('npm run check 2>&1 | tail -12', PASSES),
  sh('npm outdated || true'),
  sh('rm -rf node_modules dist && npm ci'),
  sh('npm version minor --no-git-tag-version'),
  sh('git log --format="- %s" --no-merges origin/main..HEAD'),
  edit('CHANGELOG.md', '## Unreleased\n\n', '## 1.1.0\n\n- Search, low stock and restocking.\n'),
  sh('mkdir -p docs'),
  write('docs/api.md', '# API\n\n|Route|Gives|\n|-|-|\n|GET /low|Items to reorder|\n'),
  sh('npx prettier --write docs README.md CHANGELOG.md'),
  edit('.gitignore', '*.log\n', '*.log\n*.tgz\n'),
  sh('make clean && npm run build'),
  sh('cat dist/version.json', { prints: /1\.1\.0/ }),
  sh('tar -czf shelf.tgz dist && tar -tzf shelf.tgz | wc -l && du -sh dist'),
  sh('rm shelf.tgz'),
  sh('timeout 120 npm test'),
  sh('git add -u && git add docs && git diff --cached --stat'),
  sh('git commit -m "Release 1.1.0"'),
  sh('git tag -a v1.1.0 -m "1.1.0"'),
  sh('git pull --rebase=merges'),
  sh('git push origin main --follow-tags'),
  sh('git status && git log --oneline -5'),
];

module.exports = [...cleanUp, ...extendReport, ...rebaseFeature, ...experiment, ...release];
