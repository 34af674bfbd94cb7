const assert = require('node:assert/strict');
const { digestOf, macMatches, macOf, sha256 } = require('../../../src/core/digest.ts');

describe('digests', () => {
  const key = Buffer.from('Jefe');
  const text = 'what do ya want for nothing?';
  const mac = '5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843';

  it("give FIPS 180's and RFC 4231's examples", () => {
    assert.equal(sha256('abc'), 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
    assert.equal(macOf(key, text), mac);
  });

  it('cover a value as JSON', () => assert.equal(digestOf({ a: [1] }), sha256('{"a":[1]}')));

  it('match only the exact MAC', () => {
    assert.equal(macMatches(key, text, mac), true);
    for (const other of ['', mac.slice(1), `0${mac.slice(1)}`])
      assert.equal(macMatches(key, text, other), false);
  });
});
