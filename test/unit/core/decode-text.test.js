const { decodeText } = require('../../../src/core/decode-text.ts');
const { assertMaps } = require('../../support/examples');

describe('decoding text', () => {
  it('reads what Windows tools save, and drops a byte-order mark', () =>
    assertMaps(decodeText, [
      [Buffer.from('café'), 'café'],
      [Buffer.from('\ufeffcafé'), 'café'],
      [Buffer.from('\ufeffcafé', 'utf16le'), 'café'],
      [Buffer.from('\ufeffcafé', 'utf16le').swap16(), 'café'],
      [Buffer.from('café', 'latin1'), 'café'],
    ]));

  it('takes half a mark for a letter', () =>
    assertMaps(
      decodeText,
      ['ÿa', 'aþ', 'þa', 'aÿ'].map((text) => [Buffer.from(text, 'latin1'), text]),
    ));
});
