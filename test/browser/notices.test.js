const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { promisify } = require('node:util');
const { ROOT } = require('../../scripts/lib/project');
const { Connection } = require('../runguard/support/sqlite');
const { hookAgent } = require('./support/hook-agent');
const { accessibilityFaults, overflowing, useTheme } = require('./support/looks');
const { eventually, openSession, photographFailure } = require('./support/session');

const CI = '.github/workflows/ci.yml';
const BUILD = 'node build.js';
const POLICY = 'fork: { backend: off }\n';
const lines = (text) => `${[...text].join('\n')}\n`;

describe('telling the person of restores and flags', () => {
  let session, panel, agent, bashrc;
  const card = (name) => panel.locator('article.notice', { has: panel.locator('header', { hasText: name }) });
  const toast = (text) => session.page.locator('.notification-toast', { hasText: text });
  const status = async () => (await session.statusItem.innerText()).trim();
  const expectStatus = (ending) => eventually(async () => assert.match(await status(), ending));
  const expectFile = (name, text) => eventually(() => assert.equal(session.read(name), text));
  const firebreak = (...args) =>
    promisify(execFile)(process.execPath, [path.join(ROOT, 'dist', 'cli.js'), ...args], {
      cwd: session.workspace,
      env: session.env,
    });

  before(async () => {
    session = await openSession({
      files: { [CI]: lines('abcde'), '.env': 'KEY=made-up-1234\n', 'build.js': '' },
    });
    ({ panel } = session);
    agent = hookAgent(session);
    bashrc = path.relative(session.workspace, path.join(session.home, '.bashrc'));
    fs.writeFileSync(session.fileAt(bashrc), 'alias a=b\n');
    session.writePolicy(POLICY);
    await expectStatus(/sandbox off$/);
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it('tells a window that opens later, and brings the change back with one click', async () => {
    await session.open();
    await agent.whileRunning(BUILD, { [CI]: lines('Abcde') });
    const whileClosed = session.read(CI);
    await session.open({ folder: session.workspace });
    assert.equal(whileClosed, lines('abcde'), (await firebreak('notices')).stdout);
    await expectStatus(/1 restored$/);
    await toast(`A change to ${CI} was reverted`).waitFor();
    await session.screenshot('notices-notification');
    await session.answer('Bring back', toast('was reverted'));
    await expectFile(CI, lines('Abcde'));
    await expectStatus(/sandbox off$/);
    await session.answer('Undo', toast(`Bring back ${CI}`));
    await expectFile(CI, lines('abcde'));
  });

  it('keeps one card for repeats, through a reload, and notifies once', async () => {
    await agent.whileRunning(BUILD, { [CI]: lines('Xbcde') });
    await toast('was reverted').waitFor();
    await session.reload();
    await agent.whileRunning(BUILD, { [CI]: lines('Abcde') });
    await agent.whileRunning(BUILD, { [bashrc]: 'alias a=b\nalias ll="ls -l"\n', 'NOTES.md': 'notes\n' });
    await toast('A change to ~/.bashrc was flagged').waitFor();
    assert.equal(await toast(/reverted|changes for you/).count(), 0);
    await session.answer('Show', toast('was flagged'));
    await card(CI).getByText('This happened 2 times').waitFor();
    await expectStatus(/1 restored, 1 flagged$/);
    assert.equal(await card('.bashrc').locator('.added').innerText(), '+alias ll="ls -l"');
  });

  for (const theme of ['light', 'dark'])
    it(`draws the cards in the ${theme} theme`, async () => {
      await useTheme(session, theme);
      await card('.bashrc').scrollIntoViewIfNeeded();
      await session.screenshot(`notices-${theme}`);
      assert.deepEqual(await accessibilityFaults(session), []);
      assert.deepEqual(await overflowing(session), []);
    });

  it('says what is on disk, offers nothing over a conflict, and merges a later edit', async () => {
    fs.writeFileSync(session.fileAt(CI), lines('Mbcde'));
    await card(CI).getByText('the same lines have changed since').waitFor();
    assert.equal(await card(CI).getByRole('button', { name: 'Bring back' }).isEnabled(), false);
    fs.writeFileSync(session.fileAt(CI), lines('abcdE'));
    await card(CI).getByText('has later edits').waitFor();
    await session.press('Bring back', card(CI));
    await card(CI).waitFor({ state: 'detached' });
    assert.equal(session.read(CI), lines('AbcdE'));
  });

  it('puts a flagged change back, undoes that, and keeps another', async () => {
    await session.press('Put back', card('.bashrc'));
    await expectFile(bashrc, 'alias a=b\n');
    assert.equal(session.read('NOTES.md'), 'notes\n');
    const done = panel.getByRole('status', { name: 'Done' });
    await session.press('Undo', done.filter({ hasText: 'Put back ~/.bashrc' }));
    await expectFile(bashrc, 'alias a=b\nalias ll="ls -l"\n');
    await session.press('Dismiss', done.filter({ hasText: 'Undo ~/.bashrc' }));

    await agent.whileRunning(BUILD, { [bashrc]: 'mine\n' });
    await session.press('Keep', card('.bashrc'));
    await expectStatus(/sandbox off$/);
    assert.equal(session.read(bashrc), 'mine\n');
  });

  it("shows such a change under no agent's name", async () => {
    const row = panel
      .getByRole('group', { name: /^unknown author/ })
      .locator('.receipt .row')
      .first();
    assert.match(await row.innerText(), /flagged; changed while "node build\.js" ran; author unknown/);
    await row.scrollIntoViewIfNeeded();
    await session.screenshot('notices-timeline');
  });

  it('folds a secret away, and brings back only the ticked files', async () => {
    await agent.whileRunning(BUILD, { '.env': 'KEY=made-up-5678\n', [CI]: 'theirs\n' });
    const secret = card('.env').getByText('+KEY=made-up-5678');
    await card('.env').getByText('+theirs').waitFor();
    assert.equal(await secret.isVisible(), false);
    await card('.env')
      .getByRole('checkbox', { name: `Include ${CI}` })
      .click();
    await session.screenshot('notices-secret');
    await card('.env').getByText('Show the protected content').click();
    await secret.waitFor();
    await session.press('Bring back 1 file', card('.env'));
    await card('.env').waitFor({ state: 'detached' });
    assert.deepEqual([session.read('.env'), session.read(CI)], ['KEY=made-up-5678\n', lines('AbcdE')]);
    await session.press('Dismiss');
  });

  it('offers Put back for a database only once its program has closed it', async () => {
    const server = new Connection(session.fileAt('app.db'));
    await server.run('create table t (n)');
    await firebreak('run', 'start', '--scope', 'src/**');
    await server.run('insert into t values (1)');
    const putBack = card('app.db').getByRole('button', { name: 'Put back' });
    await card('app.db').getByText('is open in python3').waitFor();
    await toast('app.db').getByRole('button', { name: 'Keep' }).waitFor();
    await session.screenshot('notices-database');
    assert.equal(await putBack.isEnabled(), false);
    assert.equal(await toast('app.db').getByRole('button', { name: 'Put back' }).count(), 0);
    await server.close();
    await eventually(async () => assert.ok(await putBack.isEnabled()));
    await session.press('Keep', card('app.db'));
    await session.press('End', panel.getByRole('status', { name: 'Guarded run' }));
    await panel.getByRole('status', { name: 'Guarded run' }).waitFor({ state: 'detached' });
    await expectStatus(/sandbox off$/);
  });

  it("says that the person's work was put back, where the sandbox saw the agent discard it", async () => {
    session.writePolicy('');
    fs.writeFileSync(session.fileAt('draft.md'), 'mine\n');
    fs.writeFileSync(session.fileAt('build.js'), "require('fs').writeFileSync('draft.md', '')");
    await assert.rejects(firebreak('exec', `${BUILD} --watch`), /RunGuard restored draft\.md/);
    const title = 'Your work in draft.md was put back';
    await card(title).getByRole('button', { name: "Redo the agent's change" }).waitFor();
    await toast(title).waitFor();
    await session.screenshot('notices-agents-change');
    for (const place of [card(title), toast(title)])
      assert.doesNotMatch(await place.innerText(), /bring|If it was yours/i);
    assert.equal(session.read('draft.md'), 'mine\n');
    await session.press('Dismiss', card(title));
    session.writePolicy(POLICY);
    await expectStatus(/sandbox off$/);
  });

  it('shows a held conversation as that, and releases it alone', async () => {
    const policy = path.relative(session.workspace, path.join(session.stateHome, 'policy.yaml'));
    for (const [name, deletes] of [
      ['first', 98],
      ['second', 99],
    ])
      await hookAgent(session, name).whileRunning(BUILD, {
        [policy]: `${POLICY}limits: { deletes: ${deletes} }\n`,
      });
    await expectStatus(/2 conversations held/);
    const banners = panel.getByRole('alert', { name: /^Conversation \w+ of claude-code is held$/ });
    assert.doesNotMatch(await banners.first().innerText(), /the user/);
    await banners.first().scrollIntoViewIfNeeded();
    await session.screenshot('notices-held');
    await session.press('Release', banners.first());
    await expectStatus(/1 conversation held/);
    const isDenied = async (name) => (await hookAgent(session, name).write(`src/${name}.js`, 'new\n')).denied;
    assert.deepEqual([await isDenied('first'), await isDenied('second')], [false, true]);
  });
});
