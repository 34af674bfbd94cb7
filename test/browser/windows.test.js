const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { writeFiles } = require('../../scripts/lib/repository');
const { eventually, openSession, photographFailure } = require('./support/session');

const tooltipOf = ({ statusItem }) => statusItem.getAttribute('aria-label');

describe('windows without an ordinary folder', () => {
  let session, page;

  /** Now and then VS Code opens a workspace file as if it had no folders. */
  function openWorkspace(title, folders) {
    let attempt = 0;
    return eventually(async () => {
      const workspace = path.join(session.home, `${title}-${++attempt}.code-workspace`);
      fs.writeFileSync(workspace, JSON.stringify({ folders }));
      await session.open({ workspace });
      await page.locator('.explorer-folders-view').waitFor({ state: 'attached', timeout: 15_000 });
    });
  }

  before(async () => {
    session = await openSession({ extensions: [] });
    ({ page } = session);
    writeFiles(session.home, { '.claude/settings.json': '{}\n' });
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it('connects agents and runs the demo with no folder', async () => {
    await session.open();
    await session.expectStatus('no folder');
    await session.runCommand('Firebreak: Connect Agents');
    await page.getByPlaceholder('You will see the change').waitFor();
    await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await session.press('Confirm');
    await eventually(() => assert.match(session.read('../home/.claude/settings.json'), /hook claude-code/));
    await session.runCommand('Firebreak: Test the Guard');
    await page.locator('.notification-toast', { hasText: 'The test failed. No folder is open' }).waitFor();
    await session.runCommand('Firebreak: Run Demo');
    await session.panel.getByText('Finished.').waitFor();
    await session.screenshot('no-folder');
    await session.expectStatus('no folder');
  });

  it('refuses HOME, and starts guarding when a project is added beside it', async () => {
    await openWorkspace('home', [{ path: session.home }]);
    await session.expectStatus('not guarding');
    assert.match(await tooltipOf(session), /too broad/);
    await session.runCommand('Workspaces: Add Folder to Workspace...');
    const picker = page.locator('.quick-input-widget');
    await picker.locator('.monaco-list-row', { hasText: '..' }).first().waitFor();
    await picker.locator('input[type=text]').fill(`${session.workspace}/`);
    await picker
      .locator('.monaco-list-row', { hasText: 'README.md' })
      .or(picker.getByText('.git', { exact: true }))
      .first()
      .waitFor();
    await picker.getByRole('button', { name: /^(OK|Add)$/ }).click();
    await session.expectStatus('guarding, 1 folder left out');
  });

  it('says that a virtual folder is not guarded, nor an agent on the other machine', async () => {
    await openWorkspace('virtual', [{ uri: 'tmp:/', name: 'notes' }]);
    await session.expectStatus('not guarding');
    assert.match(await tooltipOf(session), /notes: it is a virtual folder.*runs on your own is not guarded/);
  });
});

describe('Restricted Mode', () => {
  let session;
  const canary = () => path.join(session.home, 'ran');

  before(async () => {
    session = await openSession({
      trust: false,
      extensions: [],
      files: {
        'a.txt': 'a\n',
        '.gitattributes': '* filter=mark\n',
        '.firebreak/policy.yaml': 'version: 1\ncommands:\n  trust: [make]\n',
        '.vscode/settings.json': JSON.stringify({ 'firebreak.guardedExtensions': ['vscode.emmet'] }),
      },
    });
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it("ignores the workspace's settings, and does not accept its looser policy", async () => {
    await session.expectStatus('no agent connected');
    assert.match(await tooltipOf(session), /Restricted Mode/);
    await session.runCommand('Firebreak: Show Panel');
    await session.press('Accept');
    await session.panel.getByText('Trust the workspace first').waitFor();
    await session.screenshot('restricted');
    assert.equal(await session.panel.getByRole('alert', { name: 'looser policy' }).isVisible(), true);
  });

  it('runs nothing that the repository configures, in a checkpoint, the sandbox check or the demo', async () => {
    const git = (...args) => execFileSync('git', args, { cwd: session.workspace, env: session.env });
    for (const key of ['core.fsmonitor', 'filter.mark.clean']) git('config', key, `touch ${canary()}; :`);
    writeFiles(session.workspace, { 'a.txt': 'b\n' });
    await session.runCommand('Firebreak: Start Guarded Run');
    await session.page.getByPlaceholder('src/**, test/**').press('Enter');
    await session.expectStatus('guarding');
    await session.runCommand('Firebreak: Check the Sandbox');
    await session.page
      .locator('.notification-toast', { hasText: 'The sandbox works. Commands run staged' })
      .waitFor();
    await session.runCommand('Firebreak: End Guarded Run');
    await session.press('Confirm');
    await session.expectStatus('no agent connected');
    await session.runCommand('Firebreak: Run Demo');
    await session.panel.getByText('Finished.').waitFor();
    assert.equal(fs.existsSync(canary()), false);
    git('status');
    assert.equal(fs.existsSync(canary()), true, 'plain Git does run it');
  });

  it('takes those settings once the workspace is trusted', async () => {
    await session.runCommand('Workspaces: Manage Workspace Trust');
    await session.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await eventually(async () => assert.match(await tooltipOf(session), /: Emmet\.(?!.*Restricted)/));
  });
});
