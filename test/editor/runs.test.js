const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const vscode = require('vscode');
const { ask, editOf, given, read, receiptsFor, root, type, until, uri } = require('./support');
const { pendingFor, reject, useAgent, usePolicy, workspace } = require('./support');

const startRun = (scope) => vscode.commands.executeCommand('firebreak.startRun', scope);
const endRun = () => vscode.commands.executeCommand('firebreak.endRun');

function killGuard() {
  const pid = Number(fs.readFileSync(join(workspace.stateDir, 'guard.pid'), 'utf8'));
  process.kill(pid, 'SIGKILL');
  return pid;
}

describe('guarded runs', () => {
  const t = useAgent();

  it("restores the agent's direct write outside the scope, and keeps all that the person did", async () => {
    const [inside, outside, saved, renamed, typed] = ['src/a', 'b', 'c', 'd', 'e'].map(
      (n) => `${t.name}/${n}`,
    );
    await given({ [inside]: 'old', [outside]: 'old', [saved]: 'old', [renamed]: 'old' });
    await startRun([`${t.name}/src/**`]);

    await (await type(saved, 'mine')).save();
    await vscode.workspace.applyEdit(editOf((edit) => edit.renameFile(uri(renamed), uri(`${renamed}2`))));
    t.agent.nodeWrite({ path: inside, text: 'new' });
    t.agent.nodeWrite({ path: outside, text: 'new' });
    await until('the restore', () => read(outside) === 'old');

    const target = vscode.window.createTerminal({ shellPath: '/bin/bash', cwd: root });
    await until('shell integration', () => target.shellIntegration);
    const ended = new Promise((resolve) => vscode.window.onDidEndTerminalShellExecution(resolve));
    target.shellIntegration.executeCommand(`echo mine > ${typed}`);
    await ended;

    await endRun();
    assert.deepEqual([inside, outside, saved, renamed, `${renamed}2`, typed].map(read), [
      'new',
      'old',
      'mineold',
      undefined,
      'old',
      'mine\n',
    ]);
    assert.deepEqual(
      (await receiptsFor(outside)).map(({ kind, outcome }) => [kind, outcome]),
      [['direct', 'restored']],
    );
  });

  it('restores what an unconfined command writes outside the scope, and fails it', async () => {
    const command = `sh ${t.name}.sh`;
    await given({ [t.name]: 'old', [`${t.name}.sh`]: `echo new > ${t.name}` });
    await usePolicy({ commands: { unconfined: [command] } });
    await startRun(['src/**']);
    const { exitCode, output } = await t.agent.executeCommand({ command });
    assert.equal(exitCode, 126);
    assert.match(output, /restored/);
    assert.equal(read(t.name), 'old');
  });

  it('keeps back what a trusted command writes outside the scope, and fails it when that is rejected', async () => {
    const command = `sh ${t.name}.sh`;
    await given({ [t.name]: 'old', [`${t.name}.sh`]: `echo new > ${t.name}` });
    await usePolicy({ commands: { trust: [command] } });
    await startRun(['src/**']);
    const running = t.agent.executeCommand({ command });
    const { id, rule, staged } = await pendingFor(t.name);
    assert.deepEqual([rule, staged, read(t.name)], ['scope', true, 'old']);
    await reject(id);
    assert.deepEqual([(await running).exitCode, read(t.name)], [126, 'old']);
  });
});

describe('a killed guard', () => {
  const t = useAgent();

  it('means refused writes until it is back, which it is by itself', async () => {
    await given({ [`${t.name}-mine`]: 'old' });
    await t.agent.writeFile({ path: t.name, text: 'one' });
    const document = await type(`${t.name}-mine`, 'mine');
    const pid = killGuard();
    await assert.rejects(
      t.agent.writeFile({ path: t.name, text: 'two' }),
      /guard is not running.*restarts by itself/,
    );
    assert.equal(read(t.name), 'one');
    assert.equal(await document.save(), true);

    const write = () => t.agent.writeFile({ path: t.name, text: 'three' });
    await until('a write to succeed', () =>
      write().then(
        () => true,
        () => false,
      ),
    );
    assert.equal(read(t.name), 'three');
    assert.notEqual((await ask('status')).pid, pid);
    assert.equal(read(`${t.name}-mine`), 'mineold');
  });

  it('does not cost a person the save made in a guarded run while it was away', async () => {
    await given({ [t.name]: 'old' });
    await startRun(['src/**']);
    const document = await type(t.name, 'mine');
    killGuard();
    await document.save();
    const write = () => t.agent.writeFile({ path: `src/${t.name}`, text: '' });
    await until('a write to succeed', () =>
      write().then(
        () => true,
        () => false,
      ),
    );
    await endRun();
    assert.equal(read(t.name), 'mineold');
  });
});
