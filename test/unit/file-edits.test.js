const assert = require('node:assert/strict');
const { parsePatch, patchInCommand } = require('../../src/agents/adapters/apply-patch.ts');
const { textAfter } = require('../../src/core/file-edits.ts');
const { addPatch, patchOf } = require('../agents/contract/callers.js');

describe('the text after a replacement', () => {
  const cases = [
    ['takes `$&` literally', 'a b', 'b', '$&$1', 'a $&$1'],
    ['replaces every match when asked', 'a a', 'a', 'b', 'b b', true],
    ['keeps CRLF and a byte order mark', '\ufeffa\r\nb\r\n', 'a\nb', 'a\nx\nb', '\ufeffa\r\nx\r\nb\r\n'],
    ['leaves mixed line ends alone', 'a\r\nb\n', 'b', 'c', 'a\r\nc\n'],
    ['creates a file from empty old text', undefined, '', 'new', 'new'],
    ['is unknown for empty old text in a file', 'a', '', 'b', undefined],
    ['is unknown for two matches', 'a a', 'a', 'b', undefined],
    ['is unknown for a loose match', '\ta\n', '  a', 'b', undefined],
    ['is unknown for a missing file', undefined, 'a', 'b', undefined],
  ];
  for (const [title, before, old, fresh, after, all] of cases)
    it(title, () =>
      assert.equal(textAfter({ op: 'replace', replacements: [{ old, new: fresh, all }] }, before), after),
    );
});

describe('the text after a patch', () => {
  const cases = [
    ['applies hunks in order', 'x\ny\nx\n', ['@@', '-x', '+1', '@@', '-x', '+2'], '1\ny\n2\n'],
    ['starts after its anchors', 'x\nA\n  f\nx\n', ['@@ A', '@@ f', '-x', '+1'], 'x\nA\n  f\n1\n'],
    ['holds to the end of the file', 'x\nx\n', ['-x', '+1', '*** End of File'], 'x\n1\n'],
    ['takes an empty line for context', 'a\n\nb\n', [' a', '', '-b', '+c', ''], 'a\n\nc\n'],
    ['keeps CRLF and a byte order mark', '\ufeffa\r\nb\r\n', [' a', '+x'], '\ufeffa\r\nx\r\nb\r\n'],
    ['fills an empty file', '', ['@@', '+a'], 'a\n'],
    ['changes nothing in a bare move', 'a', [], 'a'],
    ['is unknown for an addition with no place', 'a\n', ['@@', '+b'], undefined],
    ['is unknown for missing context', 'a\n', ['- a', '+b'], undefined],
    ['is unknown for a missing anchor', 'a\n', ['@@ f', '-a'], undefined],
    ['is unknown for a line with no prefix', 'a\nb\n', ['a', '-b'], undefined],
    ['is unknown for a missing file', undefined, ['+a'], undefined],
  ];
  for (const [title, before, lines, after] of cases)
    it(title, () => assert.equal(textAfter({ op: 'patch', lines }, before), after));
});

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
