const assert = require('node:assert/strict');
const { parsePatch, patchInCommand } = require('../../src/agents/adapters/apply-patch.ts');
const { addPatch, patchOf } = require('../agents/contract/callers.js');

describe('the apply_patch format', () => {
  it('gives every file of a patch, with either line end', () => {
    const patch = patchOf(
      '*** Add File: a b',
      '+*** Delete File: x',
      '+',
      '*** Update File: c',
      '*** Move to: d ',
      '@@',
      '-1',
      '*** Delete File: e',
    );
    for (const text of [patch, patch.replaceAll('\n', '\r\n')])
      assert.deepEqual(parsePatch(text), [
        { op: 'write', path: 'a b', text: '*** Delete File: x\n\n' },
        { op: 'patch', path: 'c', moveTo: 'd', lines: ['@@', '-1'] },
        { op: 'delete', path: 'e' },
      ]);
  });

  it('refuses a line that might name a file which would go unjudged', () => {
    const faults = [
      ['*** Add File: a', '+x', ' *** Delete File: b'],
      ['*** Update File: a', '-x', '\t*** Delete File: b'],
      ['*** Update File: a', '-x', '*** Move to: b'],
      ['*** Delete File: a', '*** End Patch', '*** Begin Patch', '*** Delete File: b'],
      ['*** Rename File: a'],
    ];
    for (const lines of faults) assert.throws(() => parsePatch(patchOf(...lines)), /line \d of the patch/);
    assert.throws(() => parsePatch(patchOf()), /names no file/);
    assert.throws(() => parsePatch('*** Begin Patch\n*** Delete File: a'), /must start with/);
  });

  it('finds a patch in a command only if the command does nothing else', () => {
    const patch = addPatch('a', '$(x)');
    assert.deepEqual(patchInCommand(`cd 'my src' && apply_patch <<"EOF"\n${patch}EOF\n`), {
      edits: [{ op: 'write', path: 'a', text: '$(x)\n' }],
      folder: 'my src',
    });
    const others = [
      `apply_patch <<EOF\n${patch}EOF`,
      `apply_patch <<'EOF'\n${patch}EOF\nrm a`,
      `apply_patch <<'EOF'; rm a\n${patch}EOF`,
      `apply_patch <<'EOF'\n${patchOf('*** Update File: a', 'EOF', 'rm a')}EOF`,
      `cd $(x) && apply_patch <<'EOF'\n${patch}EOF`,
    ];
    for (const command of others) assert.equal(patchInCommand(command), undefined, command);
  });
});
