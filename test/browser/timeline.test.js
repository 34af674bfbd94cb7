const assert = require('node:assert/strict');
const fs = require('node:fs');
const axe = require('axe-core');
const { writeFiles } = require('../../scripts/lib/repository');
const { dialGuard } = require('../../src/platform/endpoint.ts');
const { Peer } = require('../../src/platform/rpc.ts');
const { workspaceAt } = require('../../src/platform/workspace.ts');
const { DIALECTS, makeCall, throughSocket } = require('../support/hook-callers');
const { eventually, openSession, photographFailure } = require('./support/session');

const CI = '.github/workflows/ci.yml';
const claude = DIALECTS['claude-code'];

describe('the timeline', () => {
  let session, panel, guard, project, conversation, summary;
  let calls = 0;
  const call = (tool, files = {}) =>
    makeCall(project, 'claude-code', {
      id: `call-${++calls}`,
      tool,
      through: throughSocket,
      carryOut: () => writeFiles(session.workspace, files),
    });
  const create = (name, line) => call(claude.create(session.fileAt(name), line), { [name]: `${line}\n` });
  const perform = (...changes) =>
    guard.call('perform', { wait: 0, proposal: { agent: 'batch', action: { kind: 'edit', changes } } });
  const write = (name) => ({ op: 'write', path: session.fileAt(name), base64: btoa('new\n') });
  const expectRows = (rows) =>
    eventually(async () => assert.deepEqual(await panel.locator('.run .summary').allInnerTexts(), rows));

  async function expectAccessible() {
    const receipts = panel.getByRole('region', { name: 'Receipts' });
    // The page is transparent, and axe cannot see the side bar behind its frame.
    await panel
      .locator('body')
      .evaluate(({ style }) => (style.background = 'var(--vscode-sideBar-background)'));
    await receipts.evaluate((_, source) => void (0, eval)(source), axe.source);
    const { violations } = await receipts.evaluate((element) => globalThis.axe.run(element));
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      ),
      [],
    );
    assert.ok(await receipts.evaluate((element) => element.scrollWidth <= element.clientWidth));
  }

  before(async () => {
    session = await openSession({
      files: { 'src/app.js': 'app\n', 'src/util.js': 'util\n', [CI]: 'name: ci\n', '.env': 'A=1\n' },
    });
    ({ panel } = session);
    conversation = panel.getByRole('group', { name: 'claude-code: Conversation' });
    summary = conversation.getByRole('group', { name: 'Summary' });
    await session.runCommand('View: Show Firebreak');
    await panel.getByText('leaves a receipt here').waitFor();
    project = {
      root: session.workspace,
      env: session.env,
      workspace: workspaceAt(session.workspace, session.stateHome),
    };
    guard = new Peer(await dialGuard(project.workspace));
    await create('src/new.js', 'first');
    for (const name of ['app', 'util', 'new']) await call(claude.read(session.fileAt(`src/${name}.js`)));
    await call(claude.shell('rm .env'));
    await create('src/app.js', 'changed');
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => (guard?.close(), session?.close()));

  it('groups a conversation, folds its reads and flags what was prevented', async () => {
    await expectRows(['Write src/app.js', 'rm .env', '3 reads', 'Write src/new.js']);
    assert.deepEqual(await conversation.locator('.flagged .summary').allInnerTexts(), ['rm .env']);
    const reads = conversation.getByRole('button', { name: /^3 reads/ });
    await reads.press('Enter');
    await conversation.getByRole('button', { name: /^Read src\/util.js/ }).press('Enter');
    assert.match(
      await conversation.locator('.chain').innerText(),
      /Proposal.*Decision.*Rule.*Capability.*Dispatch.*Outcome/s,
    );
    await expectAccessible();
    await reads.press('Enter');
  });

  it('sums a run up, and follows it', async () => {
    await session.press('Summary', conversation);
    await summary.getByText('6 actions: 5 kept, 1 prevented').waitFor();
    await create('src/new.js', 'second');
    await summary.getByText('7 actions: 6 kept, 1 prevented').waitFor();
    await summary.getByText('2 files changed, +2 −1').waitFor();
    await expectAccessible();
  });

  it('opens its net changes in the multi-diff editor', async () => {
    await session.press('Open changes', summary);
    const diffs = session.page.locator('.multiDiffEditor');
    await eventually(async () =>
      assert.match(await diffs.innerText(), /^(?=.*changed)(?=.*second)(?!.*first)/s),
    );
    await session.screenshot('timeline-run');
  });

  it('exports it through a save dialog', async () => {
    await session.press('Export JSON…', summary);
    const dialog = session.page.locator('.quick-input-widget');
    await eventually(async () =>
      assert.match(await dialog.locator('input[type=text]').inputValue(), /firebreak-\w+\.json$/),
    );
    await dialog.getByRole('button', { name: 'OK' }).click();
    await panel.getByRole('status', { name: 'Exported' }).waitFor();
    await session.press('Dismiss');
    const name = fs.readdirSync(session.workspace).find((each) => each.endsWith('.json'));
    const { version, receipts } = JSON.parse(session.read(name));
    assert.deepEqual([version, receipts.length], [1, 7]);
  });

  it('undoes it from the summary', async () => {
    await session.press('Undo conversation…', summary);
    await session.press('Undo 2 files', summary);
    await session.press('Dismiss');
    assert.deepEqual(
      [session.read('src/app.js'), fs.existsSync(session.fileAt('src/new.js'))],
      ['app\n', false],
    );
    await session.press('Summary', conversation);
  });

  it('searches past the first page, and filters', async () => {
    for (let n = 0; n < 25; n++) await perform(write(`src/batch-${n}.js`));
    await conversation.waitFor({ state: 'detached' });
    const box = panel.getByRole('textbox', { name: 'Search receipts' });
    await box.fill('UTIL read');
    await expectRows(['Read src/util.js']);
    await box.press('Escape');
    await session.press('Only what needs attention');
    await expectRows(['rm .env']);
    await session.press('Filters');
    await panel.getByRole('combobox', { name: 'Agent' }).selectOption('batch');
    await panel.getByText('No receipt matches.').waitFor();
    await expectAccessible();
  });

  it('shows a partial approval, and what observe-only mode let stand', async () => {
    const { id } = await perform(write(CI), write('src/part.js'));
    const approval = guard.call('approve', { id, paths: [session.fileAt('src/part.js')] });
    await session.press('Confirm');
    await approval;
    session.writePolicy('mode: observe\n');
    await perform({ op: 'delete', path: session.fileAt('.env') });
    await panel.locator('.flagged', { hasText: 'Kept: would have been blocked' }).waitFor();
    await session.press('Clear filters');
    const partial = panel.locator('.receipt', { hasText: 'only 1 file approved' });
    await partial.locator('.row').click();
    assert.match(await partial.innerText(), /the rest were rejected:\s+src\/part\.js\n/);
    await session.screenshot('timeline-observed');
  });
});
