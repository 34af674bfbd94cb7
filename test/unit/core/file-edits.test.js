const assert = require('node:assert/strict');
const { textAfter } = require('../../../src/core/file-edits.ts');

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
    ['is unknown for no match, even of all', 'a', 'x', 'b', undefined, true],
    ['is unknown for no match in a CRLF file', 'a\r\n', 'x', 'b', undefined],
    ['takes CRLF in the edit itself', 'a\r\nb\r\n', 'a\r\nb', 'x\r\ny', 'x\r\ny\r\n'],
    ['adds no CR to a file of one line', 'a', 'a', 'a\nb', 'a\nb'],
  ];
  for (const [title, before, old, fresh, after, all] of cases)
    it(title, () =>
      assert.equal(textAfter({ op: 'replace', replacements: [{ old, new: fresh, all }] }, before), after),
    );

  it('applies several in order, and is unknown once one misses', () => {
    const replacements = [
      { old: 'a', new: 'b' },
      { old: 'b', new: 'c' },
    ];
    assert.equal(textAfter({ op: 'replace', replacements }, 'a'), 'c');
    assert.equal(textAfter({ op: 'replace', replacements }, 'b'), undefined);
  });
});

describe('the text after a patch', () => {
  const cases = [
    ['applies hunks in order', 'x\ny\nx\n', ['@@', '-x', '+1', '@@', '-x', '+2'], '1\ny\n2\n'],
    ['starts after its anchors', 'x\nA\n  f\nx\n', ['@@ A', '@@ f', '-x', '+1'], 'x\nA\n  f\n1\n'],
    ['holds to the end of the file', 'x\nx\n', ['-x', '+1', '*** End of File'], 'x\n1\n'],
    ['takes an empty line for context', 'a\n\nb\n', [' a', '', '-b', '+c', ''], 'a\n\nc\n'],
    ['keeps CRLF and a byte order mark', '\ufeffa\r\nb\r\n', [' a', '+x'], '\ufeffa\r\nx\r\nb\r\n'],
    ['prefers an exact anchor to an indented one', ' f\nx\nf\nx\n', ['@@ f', '-x'], ' f\nx\nf\n'],
    ['finds an anchor on the first line', 'f\nx\n f\n', ['@@  f ', '-x'], 'f\n f\n'],
    ['finds an indented anchor again', ' f\n f\nx\n', ['@@ f', '@@ f', '-x'], ' f\n f\n'],
    ['seeks an indented anchor past the last hunk', ' f\na\nx\n f\nx\n', ['-a', '@@ f', '-x'], ' f\nx\n f\n'],
    ['takes @@ in a changed line for text', 'a @@\n', ['-a @@', '+b'], 'b\n'],
    ['needs every line of the context', 'a\nx\na\nb\n', [' a', '-b'], 'a\nx\na\n'],
    ['adds at the end when told to', 'a\n', ['+b', '*** End of File '], 'a\nb\n'],
    ['ends the last line', 'a\nb', ['-a'], 'b\n'],
    ['is unknown for lines past the end', 'a\n', ['-a', '*** End of File', '+b'], undefined],
    [
      'is unknown for an end that an earlier hunk took',
      'a\n',
      ['-a', '@@', '-a', '*** End of File'],
      undefined,
    ],
    ['is unknown for a header with no space', 'f\na\n', ['@@@f', '-a'], undefined],
    ['is unknown for a foreign prefix', 'a\nb\n', ['>a', '-b'], undefined],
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

  it('gives up on a very repetitive file', () => {
    const lines = [...Array(2500).fill(' '), '-a'];
    assert.equal(textAfter({ op: 'patch', lines }, `${'\n'.repeat(5000)}a\n`), undefined);
  });
});
