const assert = require('node:assert/strict');
const fs = require('node:fs');
const vscode = require('vscode');
const {
  AGENT,
  BYSTANDER,
  activate,
  approve,
  at,
  editOf,
  given,
  open,
  pendingFor,
  read,
} = require('./support');
const { receiptsFor, reject, soleReceipt, type, until, uri, useAgent, usePolicy } = require('./support');

const { Position, Range } = vscode;

describe('edits', () => {
  const t = useAgent();
  const files = () => t.agent.vscode.workspace.fs;
  const workflow = () => `.github/workflows/${t.name}.yml`;

  it('keeps an ordinary write, in the name of its agent', async () => {
    await t.agent.writeFile({ path: `${t.name}/new.js`, text: 'one\n' });
    assert.equal(read(`${t.name}/new.js`), 'one\n');
    const { agent, verdict } = await soleReceipt(t.name, 'kept');
    assert.deepEqual({ agent, verdict }, { agent: AGENT, verdict: 'ALLOW' });
  });

  it('gives each writing call of workspace.fs a receipt', async () => {
    const [folder, a, b, c] = ['', '/a', '/b', '/c'].map((name) => uri(t.name + name));
    await files().createDirectory(folder);
    await files().createDirectory(folder);
    await files().writeFile(a, Buffer.from('a'));
    await files().copy(a, b);
    await files().rename(b, c);
    await files().delete(a);
    assert.deepEqual(fs.readdirSync(folder.fsPath), ['c']);
    const outcomes = (await receiptsFor(t.name)).map(({ outcome }) => outcome);
    assert.deepEqual(outcomes, Array(5).fill('kept'));
  });

  it("passes on the file system's own error", async () => {
    await given({ [`${t.name}/a`]: 'a', [`${t.name}/b`]: 'b' });
    await assert.rejects(files().rename(uri(`${t.name}/a`), uri(`${t.name}/b`)), { code: 'FileExists' });
    assert.equal(read(`${t.name}/b`), 'b');
  });

  it('blocks the delete of a protected file, however it is asked for', async () => {
    const path = `${t.name}/.env`;
    await given({ [path]: 'KEY=1\n' });
    await assert.rejects(t.agent.delete({ path }), /\.env/);
    await assert.rejects(files().delete(uri(t.name), { recursive: true }), /\.env/);
    await assert.rejects(files().rename(uri(path), uri(`${t.name}/plain`)), /\.env/);
    await assert.rejects(files().delete(uri(path).with({ scheme: 'vscode-remote' })), /\.env/);
    assert.equal(read(path), 'KEY=1\n');
    const receipts = await receiptsFor(t.name);
    assert.equal(receipts.length, 4);
    for (const { verdict, outcome, capability } of receipts)
      assert.deepEqual([verdict, outcome, capability], ['BLOCK', 'prevented', null]);
  });

  it('writes the bytes that were approved, whatever the agent does to its array', async () => {
    const bytes = Buffer.from('on: push\n');
    const writing = files().writeFile(uri(workflow()), bytes);
    const { id } = await pendingFor(t.name);
    assert.equal(read(workflow()), undefined);
    bytes.fill('x');
    await approve(id);
    await writing;
    assert.equal(read(workflow()), 'on: push\n');
    assert.equal((await soleReceipt(t.name, 'kept')).review.result, 'approved');
  });

  it('applies the edit that was approved, whatever the agent adds to it', async () => {
    await given({ [workflow()]: 'on: push\n', [`${t.name}/.env`]: 'KEY=1\n' });
    const edit = editOf((edit) => edit.insert(uri(workflow()), new Position(1, 0), 'jobs:\n'));
    const applying = t.agent.vscode.workspace.applyEdit(edit);
    const { id } = await pendingFor(t.name);
    edit.deleteFile(uri(`${t.name}/.env`));
    await approve(id);
    assert.equal(await applying, true);
    assert.equal((await open(workflow())).getText(), 'on: push\njobs:\n');
    assert.equal(read(`${t.name}/.env`), 'KEY=1\n');
  });

  it("tells the agent a rejection's note", async () => {
    const refusal = assert.rejects(t.agent.writeFile({ path: workflow(), text: 'x' }), /Leave CI alone/);
    await reject((await pendingFor(t.name)).id, 'Leave CI alone');
    await refusal;
    assert.equal(read(workflow()), undefined);
  });

  it('applies nothing of an edit with one blocked part', async () => {
    await given({ [`${t.name}/a.js`]: 'a\n', [`${t.name}/.env`]: 'KEY=1\n' });
    const applying = t.apply((edit) => {
      edit.createFile(uri(`${t.name}/b.js`));
      edit.insert(uri(`${t.name}/a.js`), new Position(0, 1), '!');
      edit.deleteFile(uri(`${t.name}/.env`));
    });
    await assert.rejects(applying, /\.env/);
    assert.deepEqual(fs.readdirSync(at(t.name)).sort(), ['.env', 'a.js']);
    assert.equal((await open(`${t.name}/a.js`)).getText(), 'a\n');
  });

  it('applies nothing of an edit with a part that would fail', async () => {
    await given({ [`${t.name}/a.js`]: 'a\n' });
    const applying = t.apply((edit) => {
      edit.createFile(uri(`${t.name}/b.js`));
      edit.createFile(uri(`${t.name}/a.js`));
    });
    await assert.rejects(applying, /a\.js already exists/);
    assert.deepEqual(fs.readdirSync(at(t.name)), ['a.js']);
  });

  it('creates, fills, renames and deletes in order, under one receipt', async () => {
    const [old, moved, made, gone, same] = ['old', 'moved', 'made', 'gone', 'same'].map(
      (n) => `${t.name}/${n}`,
    );
    await given({ [old]: 'one\r\ntwo\r\n', [gone]: 'x', [same]: 'same' });
    await t.apply((edit) => {
      edit.createFile(uri(made), { contents: Buffer.from('b\n') });
      edit.insert(uri(made), new Position(0, 0), 'a\n');
      edit.createFile(uri(same), { ignoreIfExists: true });
      edit.renameFile(uri(old), uri(moved));
      edit.replace(uri(moved), new Range(1, 0, 1, 99), '2\n3');
      edit.deleteFile(uri(gone));
    });
    assert.deepEqual([old, moved, made, gone, same].map(read), [
      undefined,
      'one\r\n2\r\n3\r\n',
      'a\nb\n',
      undefined,
      'same',
    ]);
    await soleReceipt(t.name, 'kept');
  });

  it('refuses a snippet, whose result it cannot know', async () => {
    await given({ [t.name]: 'a\n' });
    const snippet = vscode.SnippetTextEdit.insert(new Position(0, 0), new vscode.SnippetString('$CLIPBOARD'));
    await assert.rejects(
      t.apply((edit) => edit.set(uri(t.name), [snippet])),
      /cannot judge a snippet/,
    );
    assert.equal((await open(t.name)).getText(), 'a\n');
  });

  it("leaves alone untitled documents and the agent's own storage", async () => {
    await usePolicy({ extends: 'read-only' });
    await assert.rejects(t.agent.writeFile({ path: 'refused', text: '' }), /refused/);
    const untitled = await vscode.workspace.openTextDocument({ content: '' });
    assert.equal(await t.apply((edit) => edit.insert(untitled.uri, new Position(0, 0), 'notes')), true);
    assert.equal(untitled.getText(), 'notes');
    const { globalStorageUri, storageUri, logUri } = t.agent.context;
    for (const folder of [globalStorageUri, storageUri, logUri]) {
      await files().writeFile(vscode.Uri.joinPath(folder, t.name), Buffer.from('x'));
      await files().delete(vscode.Uri.joinPath(folder, t.name));
    }
    assert.deepEqual(await receiptsFor(t.name), []);
  });

  it('leaves alone other extensions and typing', async () => {
    await given({ [`${t.name}/.env`]: 'KEY=1\n', [workflow()]: 'on: push\n' });
    const { workspace } = (await activate(BYSTANDER)).vscode;
    assert.equal(await workspace.applyEdit(editOf((edit) => edit.deleteFile(uri(`${t.name}/.env`)))), true);
    await workspace.fs.writeFile(uri(`${t.name}/.env.local`), Buffer.from('KEY=2\n'));
    await (await type(workflow(), '#')).save();
    assert.deepEqual(fs.readdirSync(at(t.name)), ['.env.local']);
    assert.equal(read(workflow()), '#on: push\n');
    assert.deepEqual(await receiptsFor(t.name), []);
  });

  it('follows the setting, to which a workspace can only add', async () => {
    const path = `${t.name}/.env`;
    await given({ [path]: 'KEY=1\n' });
    const { workspace } = (await activate(BYSTANDER)).vscode;
    const set = (ids) =>
      vscode.workspace.getConfiguration('firebreak').update('guardedExtensions', ids, false);
    try {
      await set([BYSTANDER.toUpperCase()]);
      await assert.rejects(workspace.fs.delete(uri(path)), /\.env/);
      await assert.rejects(t.agent.delete({ path }), /\.env/);
    } finally {
      await vscode.commands.executeCommand('firebreak.endRun');
      await set(undefined);
    }
    await workspace.fs.delete(uri(path));
    assert.equal(read(path), undefined);
  });

  describe('with unsaved typing', () => {
    it('edits the text as it stands in the buffer', async () => {
      await given({ [t.name]: 'one\n' });
      const document = await type(t.name, 'mine');
      await t.apply((edit) => edit.insert(document.uri, new Position(1, 0), 'two\n'));
      assert.deepEqual([document.getText(), read(t.name)], ['mineone\ntwo\n', 'one\n']);
    });

    it('asks before the file is deleted', async () => {
      await given({ [t.name]: 'one\n' });
      const document = await type(t.name, 'mine');
      const refusal = assert.rejects(t.agent.delete({ path: t.name }));
      const item = await pendingFor(t.name);
      assert.equal(item.effects[0].loses, 'unsaved');
      await reject(item.id, 'No');
      await refusal;
      assert.equal(document.getText(), 'mineone\n');
    });

    it("does not take an agent's own unsaved edit for typing", async () => {
      await given({ [t.name]: 'one\n' });
      await t.apply((edit) => edit.insert(uri(t.name), new Position(1, 0), 'two\n'));
      const document = await open(t.name);
      await until('the dirty flag', () => document.isDirty);
      await t.agent.delete({ path: t.name });
      assert.equal(read(t.name), undefined);
    });

    it('does not apply an approved edit to text typed since', async () => {
      await given({ [workflow()]: 'on: push\n' });
      const applying = t.apply((edit) => edit.replace(uri(workflow()), new Range(0, 4, 0, 8), 'pull'));
      const refusal = assert.rejects(applying, /changed|stale/);
      const { id } = await pendingFor(t.name);
      const document = await type(workflow(), '#');
      await approve(id);
      await refusal;
      assert.equal(document.getText(), '#on: push\n');
    });
  });
});
