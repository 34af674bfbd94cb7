const assert = require('node:assert/strict');
const { hookAgent } = require('./support/hook-agent');
const { THEMES, accessibilityFaults, overflowing, resizePanel, useTheme } = require('./support/looks');
const { openSession, photographFailure } = require('./support/session');

const WORKFLOW = '.github/workflows/ci.yml';
const LONG = 'a_name_with_no_place_to_break_'.repeat(2);

describe('the panel at 250 px', () => {
  let session, panel, agent;

  before(async () => {
    session = await openSession({
      files: { [WORKFLOW]: 'name: CI\non: push\n', 'src/app.js': 'one\n' },
    });
    ({ panel } = session);
    agent = hookAgent(session);
    session.writePolicy('version: 1\nreview: { wait: 600 }\n');
    await session.expectStatus('no agent connected');
    await session.runCommand('Firebreak: Show Panel');
    await resizePanel(session, 250);
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it('starts with the receipts when nothing waits', async () => {
    await panel.getByText('Nothing is waiting for review.').waitFor();
    await session.screenshot('theme-empty');
    assert.deepEqual([...(await overflowing(session)), ...(await accessibilityFaults(session))], []);
    await agent.propose('rm -rf .git');
    await agent.write(`src/${LONG}.js`, 'long\n');
    await agent.write('src/app.js', 'two\n');
    await panel.locator('.receipt.kept', { hasText: 'src/app.js' }).waitFor();
    await session.screenshot('theme-calm');
    const { y } = await panel.locator('.receipt').first().boundingBox();
    assert.ok(y < session.page.viewportSize().height / 2, `The first receipt is ${y} px down.`);
  });

  describe('with waiting items, an opened receipt and an undo preview', () => {
    before(async () => {
      const { page, pending } = session;
      await page.setViewportSize({ width: 900, height: 3200 });
      void agent.write(WORKFLOW, `name: CI\non: ${LONG}\n`);
      await session.press('Always allow…');
      void agent.addFiles({ '.vscode/tasks.json': '{}', [`src/${LONG}.md`]: 'notes' });
      await pending.getByRole('checkbox', { name: '.md' }).click();
      void agent.propose('git push --force origin main');
      await pending.nth(2).and(panel.locator('[tabindex]')).waitFor();
      await pending.first().getByRole('checkbox').click();
      const receipt = panel.locator('.receipt.kept', { hasText: 'src/app.js' });
      await receipt.locator('.row').click();
      await session.press('Undo…', receipt);
      await panel.locator('.undo-file').waitFor();
      session.writePolicy('version: 1\nmode: observe\n');
      await panel.getByRole('alert', { name: 'Observe only' }).waitFor();
      await resizePanel(session, 250);
    });

    for (const kind of Object.keys(THEMES))
      it(`fits, and passes axe-core, in the ${kind} theme`, async () => {
        await useTheme(session, kind);
        await session.pending.first().focus();
        await session.screenshot(`theme-${kind}`);
        assert.deepEqual([...(await overflowing(session)), ...(await accessibilityFaults(session))], []);
      });
  });
});
