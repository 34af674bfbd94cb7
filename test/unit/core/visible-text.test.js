const assert = require('node:assert/strict');
const { inertLine, visibleBlock, visibleLine } = require('../../../src/text/visible-text.ts');
const { assertMaps } = require('../../support/examples');

describe('untrusted text', () => {
  it('has each hidden character spelt out', () =>
    assertMaps(visibleLine, [
      ['a\u202Eb\u200Bc', 'a⟨U+202E⟩b⟨U+200B⟩c'],
      ['\x1b[2J\t\r\n', '⟨U+001B⟩[2J⟨U+0009⟩⟨U+000D⟩↵'],
      ['\u2028\u2029', '⟨U+2028⟩⟨U+2029⟩'],
      ['\u3164\u{E0041}', '⟨U+3164⟩⟨U+E0041⟩'],
      ['a\uFE0F', 'a⟨U+FE0F⟩'],
    ]));

  it('keeps accents, other scripts and emoji', () =>
    assert.equal(visibleLine('café 日本 ❤\uFE0F'), 'café 日本 ❤\uFE0F'));

  it('keeps line breaks and tabs in a block', () => assert.equal(visibleBlock('a\n\tb\r'), 'a\n\tb⟨U+000D⟩'));

  it('makes no link or icon', () =>
    assert.equal(inertLine('[a](command:b) $(check) f(x)\n'), '[a]\u200A(command:b) $\u200A(check) f(x)↵'));
});
