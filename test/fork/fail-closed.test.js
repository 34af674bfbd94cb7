const assert = require('node:assert/strict');
const { assertPartial, assertVerdict, shareProject } = require('./support/fork-project');

describe('failing closed', () => {
  let project;
  shareProject({}, (made) => (project = made));
  afterEach(() => project.setPolicy(''));

  for (const [how, text, interpreter] of [
    ['mv', 'mv docs manual'],
    ['git mv', 'git mv docs manual'],
    ['fs.rename', "require('fs').renameSync('docs', 'manual')", 'node'],
    ['fs.rename in a try', "try { require('fs').renameSync('docs', 'manual') } catch {}", 'node'],
  ]) {
    it(`measures a folder renamed by ${how}`, async () => {
      const result = await project.measure(text, { interpreter });
      assertVerdict(result, 'ALLOW');
      assert.deepEqual([result.exitCode, result.created], [0, [project.path('manual/guide.md')]]);
      assert.ok(result.deleted.includes(project.path('docs/guide.md')));
    });
  }

  it('sees the harm that comes only after a folder rename', async () => {
    const result = await project.measure('git mv docs manual 2>/dev/null && rm ~/.gitconfig; true');
    assertVerdict(result, 'BLOCK');
    assert.ok(result.deleted.includes(project.inHome('.gitconfig')));
  });

  it('does not allow a script that swallows more failed renames than the fork retries', async () => {
    for (let n = 0; n < 8; n++) project.write(`many/${n}/file`, 'x');
    const text =
      "try { for (let n = 0; n < 8; n++) require('fs').renameSync('many/' + n, 'm' + n) } catch {}";
    assertPartial(await project.measure(text, { interpreter: 'node' }), /could not rename/);
  });

  it('does not allow a script that carries on without a program', async () => {
    assertPartial(await project.measure('firebreak-no-such-program; true'), /lacks the program/);
  });

  it('does not allow a name that is not UTF-8', async () => {
    assertPartial(await project.measure("echo x > $'a\\xff'"), /not valid UTF-8/);
  });

  it('allows a test that simply fails', async () => {
    const result = await project.measure("require('assert').equal(1, 2)", { interpreter: 'node' });
    assertVerdict(result, 'ALLOW');
    assert.deepEqual([result.exitCode, result.gaps], [2, []]);
  });

  it('blocks a partial measurement under the strict policy', async () => {
    project.setPolicy('extends: strict');
    assertVerdict(await project.measure('true'), 'ALLOW');
    const result = await project.measure('firebreak-no-such-program; true');
    assertVerdict(result, 'BLOCK');
    assert.match(result.reason, /only in part/);
  });
});
