const assert = require('node:assert/strict');
const { Honeytokens } = require('../../src/sandbox/honeytokens.ts');
const { assertMaps } = require('../support/examples');

const standInFor = (setting) =>
  new Honeytokens()
    .decoyFor('/w/.env', `${setting}\n`)
    .content.split('\n')[0]
    .replace(/fb[\da-f]{28}/, 'TOKEN');

describe('the stand-in for a .env file', () => {
  it('keeps a loopback URL that has no password', () => {
    for (const setting of [
      'REDIS_URL=redis://127.0.0.1:6379',
      'export API="http://localhost:4000/v1"',
      'DB_DSN=postgresql+psycopg://app@[::1]/app?sslmode=disable',
    ])
      assert.equal(standInFor(setting), setting);
  });

  it("replaces only a loopback URL's password", () =>
    assertMaps(standInFor, [
      ['DB=postgres://app:made-up@localhost:5432/app', 'DB=postgres://app:TOKEN@localhost:5432/app'],
      ['CACHE=redis://:made-up@127.0.0.1', 'CACHE=redis://:TOKEN@127.0.0.1'],
    ]));

  it('replaces the whole of any other URL', () =>
    assertMaps(standInFor, [
      ['A=https://hooks.example.test/made-up', 'A=TOKEN'],
      ['A=http://localhost.example.test/', 'A=TOKEN'],
      ['A=http://localhost:4000/?key=made-up', 'A=TOKEN'],
    ]));
});
