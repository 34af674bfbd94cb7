const assert = require('node:assert/strict');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const vscode = require('vscode');
const { mcpDefinition } = require('../../src/editor/cooperative/mcp-definition');
const { DIST } = require('../support/project');
const { activate, approve, ask, BYSTANDER, given, pending, pendingFor, read, reject } = require('./support');
const { soleReceipt, type, until, useAgent, workspace } = require('./support');

const writing = (path) => ({ edits: [{ op: 'write', path, text: 'new' }] });

async function invoke(tool, input, token) {
  const { content } = await vscode.lm.invokeTool(`firebreak_${tool}`, { input }, token);
  return JSON.parse(content[0].value);
}

describe('cooperative agents: language-model tools', () => {
  const t = useAgent();

  it('are these three', () => {
    assert.deepEqual(
      vscode.lm.tools
        .map(({ name }) => name)
        .filter((name) => name.startsWith('firebreak'))
        .sort(),
      ['firebreak_narrowScope', 'firebreak_proposeEdit', 'firebreak_runCommand'],
    );
  });

  it('edit, run, and refuse', async () => {
    const edit = await invoke('proposeEdit', writing(t.name));
    const receipt = await soleReceipt(t.name, 'kept');
    assert.deepEqual(edit, {
      verdict: 'ALLOW',
      outcome: 'kept',
      reason: receipt.reason,
      receiptId: receipt.id,
    });
    assert.equal(receipt.agent, 'lm-tools');
    assert.equal((await invoke('runCommand', { command: `cat ${t.name}` })).stdout, 'new');
    assert.equal((await invoke('runCommand', { command: 'firebreak release' })).verdict, 'BLOCK');
    await assert.rejects(
      invoke('proposeEdit', { edits: [{ op: 'write', path: 'a' }] }),
      /edits\[0\]: write needs "text"/,
    );
  });

  it('wait for the panel outside a narrowed scope, and go on when approved', async () => {
    // This scope outlasts the test, so it excludes only the test's own file.
    await invoke('narrowScope', { globs: [`!${t.name}`] });
    const call = invoke('proposeEdit', writing(t.name));
    const { id } = await pendingFor(t.name);
    assert.equal(read(t.name), undefined);
    await approve(id);
    const { verdict, outcome } = await call;
    assert.deepEqual([verdict, outcome, read(t.name)], ['QUARANTINE', 'kept', 'new']);
  });

  it('stop waiting when cancelled', async () => {
    const source = new vscode.CancellationTokenSource();
    const call = assert.rejects(
      invoke('proposeEdit', writing(`.github/workflows/${t.name}.yml`), source.token),
    );
    await until('the wait', async () => (await pending())[0]?.waitingUntil);
    source.cancel();
    await call;
    await until('the wait to end', async () => !(await pending())[0].waitingUntil);
  });
});

describe('cooperative agents: the extension API', () => {
  const t = useAgent();
  const openSession = async () => (await activate(BYSTANDER)).openFirebreak();

  it('has a version and three abilities, and nothing else', async () => {
    const api = await activate('firebreak.firebreak');
    assert.deepEqual(Reflect.ownKeys(api), ['version', 'openSession']);
    assert.equal(api.version, 1);
    assert.deepEqual(Reflect.ownKeys(await openSession()), ['proposeEdit', 'runCommand', 'narrowScope']);
    assert.throws(() => api.openSession('user'), /installed extension's id/);
    await assert.rejects((await openSession()).runCommand('ls'), /input: .*expected object/);
  });

  it("acts in the extension's name, within a scope that it cannot widen", async () => {
    const session = await openSession();
    (await session.narrowScope({ globs: ['src/**'] })).scopes[0].push('**');
    assert.deepEqual((await session.narrowScope({ globs: ['**'] })).scopes, [['src/**'], ['**']]);
    const { receiptId } = await session.proposeEdit(writing(`src/in-${t.name}`));
    assert.equal((await ask('receipt', { id: receiptId })).agent, BYSTANDER);
    assert.equal(read(`src/in-${t.name}`), 'new');

    const call = session.runCommand({ command: `touch ${t.name}` });
    await reject((await pendingFor(t.name)).id, 'Stay in src.');
    assert.match((await call).message, /Stay in src\./);
    assert.equal(read(t.name), undefined);
  });

  it("does not write over a person's unsaved typing unasked", async () => {
    await given({ [t.name]: 'old' });
    const document = await type(t.name, 'mine');
    const call = (await openSession()).proposeEdit(writing(t.name));
    await reject((await pendingFor(t.name)).id, 'I am typing.');
    assert.equal((await call).outcome, 'prevented');
    assert.deepEqual([read(t.name), document.getText()], ['old', 'mineold']);
  });
});

describe('cooperative agents: the MCP definition', () => {
  const t = useAgent();

  it("starts a server on the editor's runtime that reaches this window's guard", async () => {
    const { command, args, env, cwd } = mcpDefinition(workspace, DIST);
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ command, args, env, cwd: cwd.fsPath }));
    try {
      await client.callTool({ name: 'propose_edit', arguments: writing(t.name) });
    } finally {
      await client.close();
    }
    assert.equal((await soleReceipt(t.name, 'kept')).agent, 'mcp');
  });
});
