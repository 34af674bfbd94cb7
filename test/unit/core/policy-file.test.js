const assert = require('node:assert/strict');
const { assertMaps } = require('../../support/examples');
const { parse, policyFrom, shipped } = require('../../support/policies');

describe('a policy file', () => {
  const PLAIN = 'extends: strict\nscope: ["src/new/**"]\nmatrix: { modify: { workspace: quarantine } }\n';
  const SPELLINGS = {
    'a byte-order mark': `\ufeff${PLAIN}`,
    CRLF: PLAIN.replaceAll('\n', '\r\n'),
    'capital letters in values': PLAIN.replace('quarantine', 'Quarantine').replace('strict', 'STRICT'),
    'Windows separators in double quotes': PLAIN.replace('src/new/**', 'src\\new\\**'),
    'escaped Windows separators': PLAIN.replace('src/new/**', 'src\\\\new\\\\**'),
    'Windows separators in single quotes': PLAIN.replace('"src/new/**"', "'.\\src\\new\\**'"),
    'UTF-16': Buffer.from(`\ufeff${PLAIN}`, 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\ufeff${PLAIN}`, 'utf16le').swap16(),
    'no-break spaces':
      'extends:\u00a0strict\nscope:\n\u00a0\u00a0-\u00a0src/new/**\nmatrix:\n\u00a0\u00a0modify: {\u00a0workspace: quarantine }',
    'lone carriage returns': PLAIN.replaceAll('\n', '\r'),
    'one item with no brackets': PLAIN.replace('["src/new/**"]', 'src/new/**'),
    'keys with no value': `${PLAIN}paths:\ncommands:\n  trust:\n`,
  };
  for (const [name, text] of Object.entries(SPELLINGS)) {
    it(`reads ${name}`, () => assert.deepEqual(policyFrom(text), policyFrom(PLAIN)));
  }

  it('takes an empty file for the default', () => {
    for (const text of ['', '\n', '# nothing yet\n', '---\n'])
      assert.deepEqual(policyFrom(text), shipped.balanced);
  });

  const FAULTS = [
    [
      'version: 1\npaths:\n  protcted: [data]\n',
      /:3: paths\.protcted is not a known key; the keys here are: scratch, workspace, sensitive, protected/,
    ],
    [
      '\n\nmatrix: { read: { outside: maybe } }',
      /:3: matrix\.read\.outside must be one of: allow, quarantine, block/,
    ],
    ['version: 2', /:1: version must be 1/],
    ['limits:\n  deletes: -1', /:2: limits\.deletes must be a whole number/],
    ['scope: [a\nlimits: {', /policy\.yaml:\d: not valid YAML/],
    ['scope: [a]\nscope: [b]', /:2: not valid YAML: Map keys must be unique/],
    ['paths:\n  protected:\n    - *.pem', /:3: .*needs quotes/],
    ['```yaml\nversion: 1\n```', /:1: a Markdown fence \(```\) is not YAML/],
    ['version: 1\n```', /:2: a Markdown fence/],
    ['- a list', /:1: the policy must hold keys and values/],
    [`scope: ${'['.repeat(5000)}`, /nested more than 16 deep/],
    [`scope: ["${'{a,b}'.repeat(40)}"]`, /at most 256 alternatives/],
    ['#'.repeat(300_000), /larger than 256 kB/],
  ];
  for (const [text, expected] of FAULTS) {
    it(`names the fault: ${expected.source.slice(0, 60)}`, () => assert.throws(() => parse(text), expected));
  }

  it('reads accents in UTF-8 and in Windows-1252', () => {
    for (const encoding of ['utf8', 'latin1'])
      assert.deepEqual(parse(Buffer.from('scope: café', encoding)).settings, { scope: ['café'] });
    for (const comment of ['#þ', '#ÿ'])
      assert.deepEqual(parse(Buffer.from(`${comment}\nversion: 1`, 'latin1')).settings, { version: 1 });
  });

  it('keeps a no-break space inside a name', () =>
    assert.deepEqual(parse('scope: my\u00a0notes').settings, { scope: ['my\u00a0notes'] }));

  it('keeps backslashes wherever a quoted text stands', () =>
    assertMaps(
      (list) => parse(`commands:\n  trust: ${list}`).settings.commands.trust,
      [
        [String.raw`"bin\test"`, [String.raw`bin\test`]],
        [String.raw`"bin\test"  # why`, [String.raw`bin\test`]],
        [String.raw`["a\new","b\test" ]`, [String.raw`a\new`, String.raw`b\test`]],
        [String.raw`'bin\test'`, [String.raw`bin\test`]],
        [String.raw`'echo "a\n", b'`, [String.raw`echo "a\n", b`]],
        [String.raw`echo "a\n" b`, [String.raw`echo "a\n" b`]],
        [String.raw`echo --end="\n"`, [String.raw`echo --end="\n"`]],
      ],
    ));

  it('lists every problem with its own line', () => {
    const text = 'scope:\n  - src\n  - 7\nreview:\n  wait:\n    soon\n';
    const problems = [
      { file: 'policy.yaml', line: 3, message: 'scope.1 must be text; put it in quotes' },
      { file: 'policy.yaml', line: 5, message: 'review.wait must be a whole number from 0 to 3600' },
    ];
    const message = `policy.yaml:3: ${problems[0].message}\npolicy.yaml:5: ${problems[1].message}`;
    assert.throws(() => parse(text), { problems, message });
  });

  it('gives a missing key the line of the nearest key above it', () =>
    assertMaps(
      (keys) => parse('version: 1\nscope:\n  - a\nfork:\n  timeout: 9\n').lineOf(keys),
      [
        [['fork', 'timeout'], 5],
        [['fork', 'backend'], 4],
        [['fork', 0], 4],
        [['scope', 5], 2],
        [['scope', 'a'], 2],
        [['review'], 1],
      ],
    ));

  it('keeps a syntax error to one line, and counts a warning as one', () => {
    assert.throws(() => parse('mode: a\nmode: b'), {
      message: 'policy.yaml:2: not valid YAML: Map keys must be unique',
    });
    assert.throws(() => parse('\nscope: !src a'), /:2: not valid YAML: Unresolved tag/);
  });

  it('points at the unquoted glob, not at a quoted one before it', () =>
    assert.throws(() => parse('scope: ["*.js"]\npaths:\n  scratch: [*.log]'), /:3: .*needs quotes/));

  it('is read right up to its limits', () => {
    const nested = (depth) => `# ${'[{'.repeat(depth / 2)}${'}]'.repeat(depth / 2)}\n`;
    assert.deepEqual(parse(nested(16).repeat(2)).settings, {});
    assert.throws(() => parse(nested(18)), /:1: brackets are nested more than 16 deep/);
    assert.deepEqual(parse('#'.repeat(256 * 1024)).settings, {});
  });
});
