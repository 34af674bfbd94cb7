const assert = require('node:assert/strict');
const { applyReplacements } = require('../../src/editor/intercept/text-edits');

const edit = (line, character, endLine, endCharacter, text, eol) => ({
  range: { start: { line, character }, end: { line: endLine, character: endCharacter } },
  text,
  eol,
});

describe('applyReplacements', () => {
  it('reads every range against the original text', () => {
    const edits = [edit(1, 0, 1, 1, 'B'), edit(0, 0, 0, 1, 'x\ny')];
    assert.equal(applyReplacements('a\nb\n', '\n', edits), 'x\ny\nB\n');
  });

  it('keeps inserts at one place in their order, ahead of a replacement there', () => {
    const edits = [edit(0, 0, 0, 1, 'A'), edit(0, 0, 0, 0, '1'), edit(0, 0, 0, 0, '2')];
    assert.equal(applyReplacements('a', '\n', edits), '12A');
  });

  it('draws back positions past a line or past the text', () => {
    assert.equal(
      applyReplacements('a\r\nb', '\r\n', [edit(0, 9, 0, 9, '!'), edit(7, 0, 8, 0, '?')]),
      'a!\r\nb?',
    );
  });

  it("gives new text the document's line ending, which an edit can change", () => {
    assert.equal(applyReplacements('a\r\n', '\r\n', [edit(1, 0, 1, 0, 'b\nc\r')]), 'a\r\nb\r\nc\r\n');
    assert.equal(applyReplacements('a\r\nb', '\r\n', [edit(0, 0, 0, 0, '', '\n')]), 'a\nb');
  });

  it('refuses ranges that overlap', () => {
    assert.throws(
      () => applyReplacements('abc', '\n', [edit(0, 0, 0, 2, ''), edit(0, 1, 0, 3, '')]),
      /overlap/,
    );
  });
});
