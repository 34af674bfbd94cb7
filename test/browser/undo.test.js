const assert = require('node:assert/strict');
const fs = require('node:fs');
const { eventually, openSession, photographFailure } = require('./support/session');

const [LIST, APP] = ['src/list.txt', 'src/app.js'];
const lines = (text) => `${[...text].join('\n')}\n`;

describe('undoing in the panel', () => {
  let session, panel, preview, command;
  const contents = () => [session.read(LIST), session.read(APP)];
  const row = (name) => preview.locator('.undo-file', { hasText: name });
  const editByHand = (text) => fs.writeFileSync(session.fileAt(LIST), lines(text));
  const receiptOf = (summary) =>
    panel.locator('.receipt', { has: panel.locator('.summary', { hasText: summary }) });
  async function confirm(name) {
    await session.press(name, preview);
    await panel.getByRole('status', { name: 'Done' }).waitFor();
    await session.press('Dismiss');
  }
  async function photograph(name) {
    await preview.getByRole('button', { name: 'Cancel' }).scrollIntoViewIfNeeded();
    await session.screenshot(name);
  }

  before(async () => {
    session = await openSession({
      files: { [LIST]: lines('abcde'), [APP]: 'app\n' },
      settings: { 'firebreak.guardedExtensions': ['firebreak-tests.agent'] },
    });
    ({ panel } = session);
    preview = panel.getByRole('group', { name: 'Preview' });
    await session.expectStatus('guarding');
    await session.statusItem.click();
    await session.agent({ do: 'executeCommand', command: `sed -i s/^a/A/ ${LIST} ${APP}` }).result();
    command = receiptOf('sed -i').and(panel.locator('.kept'));
    await command.locator('.row').click();
  });
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  it('previews without writing, and undoes one chosen file', async () => {
    await session.press('Undo…', command);
    assert.equal(await row(APP).locator('.added').innerText(), '+app');
    assert.deepEqual(contents(), [lines('Abcde'), 'App\n']);
    await row(LIST).getByRole('checkbox').click();
    await confirm('Undo 1 file');
    assert.deepEqual(contents(), [lines('Abcde'), 'app\n']);
  });

  it('redoes it', async () => {
    const undone = receiptOf(`Undo ${APP}`);
    await undone.locator('.row').click();
    await session.press('Redo…', undone);
    await confirm('Redo 1 file');
    assert.deepEqual(contents(), [lines('Abcde'), 'App\n']);
    await undone.locator('.row').click();
  });

  it('refuses a preview that went stale, shows the conflict, and undoes the other file', async () => {
    await session.press('Undo…', command);
    await row(LIST).waitFor();
    editByHand('Mbcde');
    await session.press('Undo 2 files', preview);
    await panel.getByRole('alert', { name: 'Not undone' }).waitFor();
    await session.press('Dismiss');
    assert.match(await row(LIST).innerText(), /conflict: the same lines have changed since/i);
    assert.deepEqual(contents(), [lines('Mbcde'), 'App\n']);
    await photograph('undo-conflict');
    await confirm('Undo 1 other file');
    assert.deepEqual(contents(), [lines('Mbcde'), 'app\n']);
  });

  it('merges a later edit', async () => {
    editByHand('AbcdE');
    await session.press('Undo…', command);
    await row(LIST).getByText('merged with later edits').waitFor();
    await confirm('Undo 1 file');
    assert.deepEqual(contents(), [lines('abcdE'), 'app\n']);
  });

  it('undoes a whole run', async () => {
    for (const path of ['src/one.js', 'src/two.js'])
      await session.agent({ do: 'writeFile', path, text: 'new\n' }).result();
    const last = receiptOf('Write src/two.js');
    await last.locator('.row').click();
    await session.press('Undo run…', last);
    await row('src/one.js').waitFor();
    await photograph('undo-run');
    await confirm('Undo 2 files');
    assert.deepEqual(fs.readdirSync(session.fileAt('src')), ['app.js', 'list.txt']);
    assert.deepEqual(contents(), [lines('abcdE'), 'app\n']);
  });

  it('shows the storage used, and cleans up', async () => {
    const storage = panel.getByRole('region', { name: 'Storage' });
    await eventually(async () => assert.match(await storage.innerText(), /Checkpoints use [\d.]+ KB of /));
    await session.press('Clean up', storage);
    await panel.getByRole('status', { name: 'Cleaned up' }).waitFor();
  });
});
