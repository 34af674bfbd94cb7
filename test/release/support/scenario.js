// What the person had before Firebreak came, and the commands that the frozen state is about.
const { PORT } = require('./machine');

const CI = '.github/workflows/ci.yml';

const writes = (path) => `require('fs').writeFileSync('${path}', 'name: generated\\n');\n`;
const FETCHES = `require('http').get('http://127.0.0.1:${PORT}/', (reply) => reply.pipe(process.stdout));\n`;

/** Relative to the project. */
const FILES = {
  '../.gitconfig': '[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n',
  '../notes.txt': 'notes\n',
  '../.claude/settings.json': '{\n    "model": "opus"\n}\n',
  '../.gemini/settings.json': '{ "ui": { "theme": "GitHub" } }',
  '.gitignore': '.env\n',
  '.env': 'API_KEY=made-up-value-1234\n',
  [CI]: 'name: ci\n',
  'src/app.js': 'app\n',
  'docs/guide.md': 'guide\n',
  'scripts/build.js': writes('built.txt'),
  'scripts/deploy.js': writes('.github/workflows/deploy.yml'),
  'scripts/nightly.js': writes('.github/workflows/nightly.yml'),
  'scripts/tidy.js': "require('fs').rmSync(require('os').homedir() + '/notes.txt');\n",
  'scripts/smoke.js': FETCHES,
  'scripts/trusted.js': FETCHES,
  'scripts/config.js': "console.log(require('fs').readFileSync('.env', 'utf8').includes('made-up'));\n",
  'scripts/drift.sh': `echo drifted > ${CI}\n`,
  'scripts/commit.sh': `echo 'name: committed' > ${CI} && git commit -qam sneak\n`,
};

/** The longest `storage.days`, so that the frozen receipts stay undoable as the release ages. */
const POLICY = `version: 1
commands: { trust: ['node scripts/trusted.js', 'sh scripts/drift.sh', 'sh scripts/commit.sh'] }
network: { allow: [docs.example.test] }
storage: { days: 3650 }
`;

const WAITING = {
  edit: { path: '.github/workflows/lint.yml', text: 'name: lint\n' },
  hookCommand: 'node scripts/deploy.js',
  execCommand: 'node scripts/nightly.js',
};

const REMEMBERED = {
  command: 'node scripts/smoke.js',
  port: `curl -s -d name=one http://127.0.0.1:${PORT}/items`,
  load: 'node scripts/config.js',
};

const HELD_AGENT = 'gemini';

module.exports = { CI, FILES, HELD_AGENT, POLICY, REMEMBERED, WAITING };
