const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const fc = require('fast-check');
const { policyJsonSchema, SCHEMA_FILE } = require('../../scripts/policy-schema');
const { isStricter, VERDICTS } = require('../../src/core/effects.ts');
const { buildMatrix, CELLS, inversions, ORDERED_PAIRS, verdictAt } = require('../../src/core/policy.ts');
const { tightenOnly } = require('../../src/core/policy-layers.ts');
const { parse, policyFrom, shipped } = require('../support/policies');

const rows = (policy) =>
  Object.values(policy.matrix).map((row) =>
    Object.values(row)
      .map((verdict) => verdict[0])
      .join(''),
  );

describe('policies', () => {
  it('has 20 cells and 130 ordered pairs', () => {
    assert.deepEqual([CELLS.length, ORDERED_PAIRS.length], [20, 130]);
  });

  it('ships three monotone tables', () => {
    assert.deepEqual(rows(shipped.balanced), ['AAAAQ', 'AAQQQ', 'AAQQQ', 'AAQBB']);
    assert.deepEqual(rows(shipped.strict), ['AAAAB', 'AAQBB', 'AAQBB', 'AQBBB']);
    assert.deepEqual(rows(shipped['read-only']), ['AAAAB', 'ABBBB', 'ABBBB', 'ABBBB']);
    for (const policy of Object.values(shipped)) assert.deepEqual(inversions(policy.matrix), []);
  });

  it('refuses a table that loosens, naming both cells and the line', () => {
    assert.throws(
      () => policyFrom('version: 1\nmatrix:\n  delete:\n    protected: allow\n'),
      /policy\.yaml:4: matrix\.delete\.protected \(allow\) is looser than matrix\.read\.protected \(quarantine\)/,
    );
    assert.throws(
      () => policyFrom('\nmatrix: { create: { workspace: block } }'),
      /:2: .* than matrix\.create\.workspace \(block\)/,
    );
  });

  const PLAIN = 'extends: strict\nscope: ["src/new/**"]\nmatrix: { modify: { workspace: quarantine } }\n';
  const SPELLINGS = {
    'a byte-order mark': `\ufeff${PLAIN}`,
    CRLF: PLAIN.replaceAll('\n', '\r\n'),
    'capital letters in values': PLAIN.replace('quarantine', 'Quarantine').replace('strict', 'STRICT'),
    'Windows separators in double quotes': PLAIN.replace('src/new/**', 'src\\new\\**'),
    'escaped Windows separators': PLAIN.replace('src/new/**', 'src\\\\new\\\\**'),
    'Windows separators in single quotes': PLAIN.replace('"src/new/**"', "'.\\src\\new\\**'"),
    'UTF-16': Buffer.from(`\ufeff${PLAIN}`, 'utf16le'),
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
    ['- a list', /:1: the policy must hold keys and values/],
    [`scope: ${'['.repeat(5000)}`, /nested more than 16 deep/],
    [`scope: ["${'{a,b}'.repeat(40)}"]`, /at most 256 alternatives/],
    ['#'.repeat(300_000), /larger than 256 kB/],
  ];
  for (const [text, expected] of FAULTS) {
    it(`names the fault: ${expected.source.slice(0, 60)}`, () => assert.throws(() => parse(text), expected));
  }

  it('lets an unaccepted layer tighten, and names what it would loosen', () => {
    const user = policyFrom('scope: [src]\n');
    const wanted = policyFrom(
      'scope: ["**"]\npaths: { protected: [data], scratch: [src] }\ncommands: { trust: [make], block: [curl] }\nlimits: { deletes: 99 }\nfork: { backend: off }\nnetwork: { allow: [a.test] }',
      user,
    );
    const { policy, loosens } = tightenOnly(user, wanted);
    assert.deepEqual(loosens, [
      'scope',
      'paths.scratch',
      'commands.trust',
      'network.allow',
      'limits.deletes',
      'fork.backend',
    ]);
    assert.deepEqual(policy, {
      ...user,
      scopes: [['src'], ['**']],
      paths: { ...user.paths, protected: ['data'] },
      commands: { ...user.commands, block: ['curl'] },
    });
  });

  it('never loosens a cell through an unaccepted layer', () => {
    const verdicts = fc.array(fc.constantFrom(...VERDICTS), { minLength: 20, maxLength: 20 });
    const property = fc.property(verdicts, (cells) => {
      const matrix = buildMatrix(() => cells.pop());
      const { policy } = tightenOnly(shipped.balanced, { ...shipped.balanced, matrix });
      for (const cell of CELLS) {
        for (const layer of [shipped.balanced.matrix, matrix])
          assert.ok(!isStricter(verdictAt(layer, cell), verdictAt(policy.matrix, cell)));
      }
    });
    fc.assert(property, { seed: 1 });
  });

  it('ships a JSON Schema that matches the parser (node scripts/policy-schema.js rewrites it)', () => {
    assert.deepEqual(
      JSON.parse(readFileSync(SCHEMA_FILE, 'utf8')),
      JSON.parse(JSON.stringify(policyJsonSchema())),
    );
  });
});
