const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { writeFiles } = require('../../scripts/lib/repository');
const { eventually, openSession, photographFailure } = require('./support/session');

describe('a first run', () => {
  let session, page;
  const step = (id) => page.locator(`.getting-started-step[data-step-id$="#${id}"]`);
  const tick = (id) => step(id).locator('.codicon.complete');
  const toast = (text) => page.locator('.notification-toast', { hasText: text }).first();
  const dialogButton = (name) =>
    page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true });
  const policy = () => fs.readFileSync(path.join(session.stateHome, 'policy.yaml'), 'utf8');

  async function press(id) {
    await session.runCommand('Notifications: Clear All Notifications');
    if ((await step(id).getAttribute('aria-expanded')) !== 'true') await step(id).click();
    await step(id).locator('.monaco-button').click();
  }

  before(async () => {
    session = await openSession({
      extensions: [],
      settings: { 'workbench.welcomePage.walkthroughs.openOnInstall': true },
    });
    ({ page } = session);
    writeFiles(session.home, { '.claude/settings.json': '{}\n' });
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it('opens the walkthrough, whose test fails while no agent is connected', async () => {
    await step('connect').waitFor();
    await session.expectStatus('no agent connected');
    await session.screenshot('walkthrough-start');
    await press('test');
    await toast('The test failed. No agent is connected').waitFor();
    assert.equal(await page.locator('.getting-started-step .codicon.complete').count(), 0);
  });

  it('ticks connecting only once an agent is connected', async () => {
    await press('connect');
    await page.getByPlaceholder('You will see the change').waitFor();
    assert.equal(await tick('connect').count(), 0);
    await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await session.panel.getByText('an agent that runs on your own is not guarded').first().waitFor();
    await session.press('Confirm');
    await tick('connect').waitFor();
    await session.expectStatus('guarding');
  });

  it('checks the fork, runs the demo and sets the policy', async () => {
    await press('fork');
    await tick('fork').waitFor();
    await press('demo');
    await tick('demo').waitFor();
    await session.press('Close demo');
    await press('policy');
    await page.locator('.quick-input-list .monaco-list-row', { hasText: 'strict' }).click();
    await tick('policy').waitFor();
    assert.match(policy(), /extends: "?strict/);
  });

  it('switches to observe-only mode only when confirmed, labels it, and fails the test in it', async () => {
    await session.runCommand('Firebreak: Switch Observe-Only Mode On');
    await dialogButton('Cancel').click();
    await session.runCommand('Firebreak: Switch Observe-Only Mode On');
    await dialogButton('Observe Only').waitFor();
    assert.doesNotMatch(policy(), /observe/);
    await dialogButton('Observe Only').click();
    await session.expectStatus('observe only');
    await press('test');
    await toast('The test failed. Observe-only mode is on').waitFor();
    await session.screenshot('walkthrough-observing');
    assert.equal(await tick('test').count(), 0);
    await session.runCommand('Firebreak: Switch Observe-Only Mode Off');
    await session.expectStatus('guarding');
  });

  it('ends with a real call through the hook', async () => {
    await press('test');
    await toast(/The guard is live.*Claude Code: refused.*does not prove/).waitFor();
    await tick('test').waitFor();
    await session.screenshot('walkthrough-live');
  });

  it('gives terminals the command line', async () => {
    await session.runCommand('Firebreak: Add Command to Terminal PATH');
    await toast('New terminals').waitFor();
    await session.runCommand('Terminal: Create New Terminal');
    await page.locator('.xterm-rows', { hasText: 'workspace' }).waitFor();
    await page.locator('.xterm-helper-textarea').pressSequentially('firebreak doctor --test > ../said\n');
    await eventually(() => assert.match(session.read('../said'), /ok +test call +The guard is live/));
  });

  it('does not open the walkthrough again', async () => {
    await session.open();
    await session.expectStatus('no folder');
    await session.runCommand('Firebreak: Show Panel');
    await session.panel.getByText('No folder is open').first().waitFor();
    assert.equal(await step('connect').count(), 0);
    await session.runCommand('Firebreak: Get Started');
    await step('connect').waitFor();
  });
});
