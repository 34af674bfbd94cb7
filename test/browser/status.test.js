const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { shortHash } = require('../../src/platform/workspace.ts');
const { eventually, openSession, photographFailure } = require('./support/session');

describe('what the panel says about the guard', () => {
  let session, page, panel;

  before(async () => {
    session = await openSession({ files: { 'src/app.js': 'one\n' } });
    ({ page, panel } = session);
    await session.runCommand('Firebreak: Show Panel');
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it('does not claim to guard when no agent is intercepted', async () => {
    await session.expectStatus('no agent connected');
    await panel.getByText('No agent is guarded.').waitFor();
  });

  it('runs the demo apart from the workspace, and leaves an edit to review', async () => {
    await session.runCommand('Firebreak: Run Demo');
    await panel.getByText('Finished.').waitFor();
    await eventually(async () =>
      assert.deepEqual((await panel.locator('.byline strong').allInnerTexts()).reverse(), [
        'Kept',
        'Prevented',
        'Waiting',
        'Restored',
        'Kept',
      ]),
    );
    await panel.locator('.receipt.prevented .row').click();
    assert.match(await panel.locator('.prevented .chain').innerText(), /None issued.*None taken.*Never ran/s);
    await panel.locator('.receipt.restored .row').click();
    assert.match(await panel.locator('.restored .chain').innerText(), /Withheld from the agent/);
    await session.expectStatus('no agent connected');
    assert.equal(await session.badge.isVisible(), false);

    await session.press('Approve');
    await eventually(async () => assert.equal(await panel.locator('.receipt.kept').count(), 3));
    await session.press('Close demo');
    await panel.getByText('No agent is guarded.').waitFor();
    assert.equal(await panel.locator('.receipt').count(), 0);
    assert.deepEqual(fs.readdirSync(session.workspace).sort(), ['.git', 'src']);
  });

  it('starts a run with a scope, and ends it only when the panel confirms', async () => {
    await session.runCommand('Firebreak: Start Guarded Run');
    await page.getByPlaceholder('src/**, test/**').fill('src/*.{js,ts},docs/**');
    await page.keyboard.press('Enter');
    const banner = panel.getByRole('status', { name: 'Guarded run' });
    assert.equal(await banner.locator('code').innerText(), 'src/*.{js,ts}, docs/**');
    await session.expectStatus('guarding');

    await session.runCommand('Firebreak: End Guarded Run');
    await session.press('Cancel');
    await panel.getByRole('button', { name: 'Cancel' }).waitFor({ state: 'detached' });
    assert.equal(await banner.isVisible(), true);

    await session.runCommand('Firebreak: End Guarded Run');
    await session.press('Confirm');
    await session.expectStatus('no agent connected');
  });

  it('guards the extension that the person chooses', async () => {
    await session.press('Choose extensions');
    await page.locator('.quick-input-list .monaco-list-row', { hasText: 'Fixture Agent' }).click();
    await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    const row = panel.locator('.agent.intercepted', { hasText: 'Fixture Agent' });
    await row.getByText('Blind spots').click();
    await row.getByText('may get no receipt').waitFor();
    await session.expectStatus('guarding');
    await session.screenshot('blind-spots');
  });

  it('stops saying so while the guard hangs', async () => {
    const workspaces = path.join(session.stateHome, 'workspaces');
    const pidFile = path.join(workspaces, shortHash(session.workspace), 'guard.pid');
    const pid = Number(fs.readFileSync(pidFile, 'utf8'));
    process.kill(pid, 'SIGSTOP');
    await session.expectStatus('guard down').finally(() => process.kill(pid, 'SIGCONT'));
    await session.expectStatus('guarding');
  });

  it('creates a policy, then names the file and line of an error in it', async () => {
    await session.runCommand('Firebreak: Open Policy');
    await page.locator('.tab', { hasText: 'policy.yaml' }).waitFor();
    const template = fs.readFileSync(path.join(session.stateHome, 'policy.yaml'), 'utf8');
    await session.runCommand('View: Close All Editors');

    session.writePolicy('version: 1\nextends: balanced\nscoep: []\n');
    await session.expectStatus('policy error');
    const banner = panel.getByRole('alert', { name: 'Policy error' });
    assert.match(await banner.innerText(), /Writes are closed.*scoep/s);
    await banner.getByRole('button', { name: 'policy.yaml:3' }).click();
    await page.locator('.statusbar-item', { hasText: 'Ln 3, Col 1' }).waitFor();

    session.writePolicy(template);
    await session.expectStatus('guarding');
  });

  it('asks before a workspace policy loosens anything', async () => {
    fs.mkdirSync(session.fileAt('.firebreak'));
    fs.writeFileSync(session.fileAt('.firebreak/policy.yaml'), 'version: 1\ncommands:\n  trust: [make]\n');
    const banner = panel.getByRole('alert', { name: 'looser policy' });
    assert.match(await banner.innerText(), /trust/);
    await session.press('Accept');
    await banner.waitFor({ state: 'detached' });
  });
});
