const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { eventually, openSession, photographFailure } = require('./support/session');

const CLI = path.join(__dirname, '../../dist/cli.js');
const SECRET = 'k9-Zq7xT2mVb41';
const EXPLAIN = 'Firebreak: Explain This Path or Command';

describe('badges, problems and explanations', () => {
  let session, page;
  const cli = (...args) =>
    execFileSync(process.execPath, [CLI, ...args], { cwd: session.workspace, env: session.env }).toString();
  const write = (name, text) => fs.writeFileSync(session.fileAt(name), text);
  const entry = (name) =>
    page.locator('.explorer-folders-view .monaco-list-row', { has: page.getByText(name, { exact: true }) });
  const tooltip = (name) => entry(name).locator('.monaco-icon-label').getAttribute('aria-label');
  const expectBadge = (name, pattern) => eventually(async () => assert.match(await tooltip(name), pattern));
  const expectNoBadge = (name) =>
    eventually(async () => assert.doesNotMatch(await tooltip(name), /Firebreak/));
  const expectExplained = (pattern) =>
    eventually(async () => {
      const text = await page.locator('.editor-instance .view-lines').innerText();
      assert.match(text.replaceAll('\u00a0', ' '), pattern);
    });
  async function explainFromMenu(target) {
    await target.click({ button: 'right' });
    const item = page.getByRole('menuitem', { name: 'Explain This Path or Command' });
    // A menu ignores clicks for a moment after it opens.
    await item.hover();
    await page.keyboard.press('Enter');
  }
  async function explainTyped(text) {
    await session.runCommand(EXPLAIN);
    await page.getByText('A path, or a Bash command.').first().waitFor();
    await page.locator('.quick-input-widget input[type=text]').fill(text);
    await page.keyboard.press('Enter');
  }

  before(async () => {
    session = await openSession({
      files: {
        '.env': `API_TOKEN=${SECRET}\n`,
        '.github/workflows/ci.yml': 'on: push\n',
        'notes.txt': 'notes\n',
        'plan.txt': 'plan\n',
        'src/app.js': 'one\n',
        'tidy.js': "require('fs').rmSync('.env');\n",
        'todo.txt': 'rm -rf .git',
      },
      settings: { 'firebreak.guardedExtensions': ['firebreak-tests.agent'] },
    });
    ({ page } = session);
    await session.statusItem.filter({ hasText: 'guarding' }).waitFor({ timeout: 120_000 });
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it('marks protected files, and follows the policy', async () => {
    await expectBadge('.env', /Firebreak: protected/);
    await expectNoBadge('plan.txt');
    session.writePolicy('paths:\n  protected: [plan.txt]\n');
    await expectBadge('plan.txt', /Firebreak: protected/);
    session.writePolicy('');
    await expectNoBadge('plan.txt');
  });

  it('lists the errors of both policies in Problems until they are mended', async () => {
    const problems = page.locator('.markers-panel .monaco-list-row');
    const expectProblems = (pattern) =>
      eventually(async () => assert.match((await problems.allInnerTexts()).join(' '), pattern));
    await session.runCommand('Problems: Focus on Problems View');
    fs.mkdirSync(session.fileAt('.firebreak'));
    session.writePolicy('version: 1\nextends: balanced\nscoep: []\n');
    write('.firebreak/policy.yaml', 'version: 1\nmode: observe\n');
    await expectProblems(/scoep is not a known key[^[]*\[Ln 3,/);
    await expectProblems(/\.firebreak\s+1\s+mode observe[^[]*\[Ln 2,/);
    await session.screenshot('insight-problems');

    session.writePolicy('');
    write('.firebreak/policy.yaml', 'commands:\n  trust: [make]\n');
    await expectProblems(/^policy\.yaml\s*\.firebreak\s+1\s+This would loosen commands\.trust[^[]*\[[^[]*$/);
    fs.rmSync(session.fileAt('.firebreak'), { recursive: true });
    await expectProblems(/^$/);
  });

  it('explains a path from the Explorer, and in the CLI', async () => {
    await explainFromMenu(entry('.env'));
    await expectExplained(/Class +protected: a secret/);
    await expectExplained(/delete +BLOCK \(is refused\), by the rule matrix\.delete\.protected/);
    await session.screenshot('insight-path');
    assert.match(cli('explain', 'src/app.js'), /^modify +ALLOW/m);
    const { verdict, class: pathClass, decisions } = JSON.parse(cli('explain', '--json', '.env'));
    assert.deepEqual([verdict, pathClass, decisions.length], ['BLOCK', 'protected', 4]);
  });

  it('explains a selected command without running it', async () => {
    await entry('todo.txt').click();
    await page.locator('.editor-instance .view-line', { hasText: '.git' }).click();
    await page.keyboard.press('ControlOrMeta+A');
    await session.runCommand(EXPLAIN);
    await expectExplained(/Verdict BLOCK/);
    await expectExplained(/delete \.git \(protected\)/);
    assert.ok(fs.existsSync(session.fileAt('.git/HEAD')));
  });

  it('offers the fork where reading is not enough', async () => {
    await explainTyped('node tidy.js');
    await expectExplained(/Verdict MEASURE/);
    await page.getByRole('button', { name: 'Try It in the Fork' }).click();
    await expectExplained(/deleted 1: \.env/);
    await session.screenshot('insight-command');
    assert.equal(session.read('.env'), `API_TOKEN=${SECRET}\n`);
  });
});
