const assert = require('node:assert/strict');
const values = require('../../../src/core/secret-values.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

const RANDOM = 'madeUp0123456789madeUp';
const distinct = (list) => [...new Set(list)];
const base64 = (text) => Buffer.from(text).toString('base64');

describe('secrets among settings', () => {
  const among = (isSecretFile) => (name, value) =>
    distinct(values.secretsAmong([[name, value]], isSecretFile));

  it("are values with a secret's name, and each line of them", () =>
    assertMaps(among(false), [
      ['API_KEY', 'made-up-value', ['made-up-value']],
      ['TOKEN', 'eight-ch', ['eight-ch']],
      ['PRIVATE_KEY', 'first-line\nsecond-line', ['first-line\nsecond-line', 'first-line', 'second-line']],
      ['GREETING', 'made-up-value', []],
    ]));

  it('are not stock, short or public values', () =>
    assertSorts(
      (setting) => among(true)(...setting.split('=')).length > 0,
      'DB_PASSWORD=password-of-mine MY_VITE_KEY=made-up-value',
      `PORT=3000 TOKEN=seven-c DB_PASSWORD=postgres SECRET=change_me AUTH=disabled TOKEN_TTL=86400000
       TOKEN=\${OTHER_TOKEN} CREDENTIALS=./keys/app.json TOKEN_URL=https://a.test/token
       REDIS_URL=redis://127.0.0.1:6379 VITE_API_KEY=${RANDOM} NEXT_PUBLIC_KEY=${RANDOM}`,
    ));

  it("include a URL's password, a short one with its place", () =>
    assertMaps(among(false), [
      ['DB', 'postgres://app:made-up-value@localhost/app', ['made-up-value']],
      ['DB', 'postgres://app:s3cr@localhost/app', [':s3cr@']],
      ['DB', 'postgres://postgres:postgres@localhost/app', []],
    ]));

  it('include a random run under any name, in a secret file only', () => {
    assertMaps(among(true), [
      ['HOOK', `https://a.test/${RANDOM}/x`, [RANDOM]],
      ['NAME', 'onlylettersandmorethantwenty', []],
    ]);
    assert.deepEqual(among(false)('COMMIT', RANDOM), []);
  });
});

describe('secrets in a file', () => {
  it('include what the file calls secret, but no reference', () =>
    assertMaps(values.credentialsIn, [
      ['//a.test/:_authToken=made-up\nregistry=https://a.test', ['made-up']],
      ['{ "password": "made-up", "user": "someone" }', ['made-up']],
      ['https://me:made-up@a.test', ['made-up']],
      ['token=${NPM_TOKEN}\ntoken=$NPM_TOKEN\ntoken=short', []],
    ]));

  it('include random runs, a lone word, and the values of a .env file', () =>
    assertMaps(
      (name, text) => distinct(values.secretValuesIn(name, text)),
      [
        ['key', `header\n${RANDOM}\nfooter`, [RANDOM]],
        ['key', ' made-up-word\n', ['made-up-word']],
        ['.env.local', 'A=made-up-value\nB=1', ['made-up-value']],
        ['notes', 'A=made-up-value\nB=1', []],
      ],
    ));

  it("include a .netrc's passwords, unless they are stock or short", () =>
    assertMaps(values.secretsInCredentials, [
      ['machine a.test login me password made-up-value', ['made-up-value']],
      ['machine a.test login me password changeme', []],
      ['machine a.test login me password abc', []],
    ]));
});

describe("a secret's forms", () => {
  const SECRET = 'made+up/välue (1234)';
  const latin1 = (text) => Buffer.from(text).toString('latin1');

  it('are matched plainly, in a URL, and in base64 at any offset', () =>
    assertSorts(
      (text) => values.patternFor([SECRET]).test(latin1(text)),
      [SECRET, encodeURIComponent(SECRET), ...['', 'a', 'ab'].map((start) => base64(`${start}${SECRET}!`))],
      ['madeeup/välue 1234', base64('made+up'), ''],
    ));

  it('are matched longest first, and not at all where there is no secret', () => {
    const text = 'a made-up-value';
    assert.deepEqual(text.match(values.patternFor(['made-up', 'made-up-value'])), ['made-up-value']);
    assert.equal(text.match(values.patternFor([])), null);
  });

  it('are masked, in hex too', () => {
    const masks = values.masksFor([SECRET]);
    const forms = [latin1(SECRET), encodeURIComponent(SECRET), base64(SECRET)];
    for (const form of [...forms, Buffer.from(SECRET).toString('hex')])
      assert.equal(masks.get(form), '[redacted]', form);
  });

  it("are only its place in a URL for a short password, which keeps the URL's shape", () =>
    assert.deepEqual([...values.masksFor([':s3cr@'])], [[':s3cr@', ':[redacted]@']]));
});
