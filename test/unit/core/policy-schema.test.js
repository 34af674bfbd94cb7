const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { policyJsonSchema, SCHEMA_FILE } = require('../../../scripts/policy-schema');
const { policyFileSchema } = require('../../../src/core/policy/schema.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

const faultsOf = (settings) =>
  policyFileSchema
    .safeParse(settings)
    .error?.issues.map(({ message }) => message)
    .join('; ');

describe("the policy's schema", () => {
  it('takes values as people write them', () =>
    assertMaps(
      (settings) => policyFileSchema.parse(settings),
      [
        [
          { version: '1', mode: ' Observe ' },
          { version: 1, mode: 'observe' },
        ],
        [
          { limits: { deletes: '20' }, review: { wait: '  30  ' } },
          { limits: { deletes: 20 }, review: { wait: 30 } },
        ],
        [{ fork: { partial: 'block' } }, { fork: { partial: 'BLOCK' } }],
        [{ network: { allow: ' A.Test ' } }, { network: { allow: ['a.test'] } }],
        [{ commands: { block: 'Make' } }, { commands: { block: ['Make'] } }],
      ],
    ));

  it('takes only plain digits for a number', () => {
    for (const days of ['1e3', '0x10', '+1', '1.0', '', [7], 1.5, 0, 3651])
      assert.equal(faultsOf({ storage: { days } }), 'must be a whole number from 1 to 3650', String(days));
  });

  it('says what a wrong value must be', () =>
    assertMaps(faultsOf, [
      [{ daytona: { image: 'node; ls' } }, 'must name a container image'],
      [{ mode: 1 }, 'must be one of: enforce, observe'],
      [{ fork: { partial: 'allow' } }, 'must be one of: quarantine, block'],
      [{ scope: { src: true } }, 'must be a list'],
      [{ scope: [' '] }, 'must not be empty'],
      [{ scope: ['{1..9}'] }, 'must not use a {a..b} range; use [a-b] or *'],
      [{ tools: { block: Array(1001).fill('a') } }, 'must have at most 1000 items'],
    ]));

  it("takes for Daytona's address only https, or this machine", () =>
    assertSorts(
      (url) => faultsOf({ daytona: { url } }) === 'must be an https address, or one on this machine',
      'http://a.test http://localhost.a.test http://127.0.0.1:80@a.test x-https://a.test https://a.test/a␣b',
      'https://a.test/api http://localhost http://127.0.0.1:3000/api',
    ));

  it('ships a JSON Schema that matches the parser (node scripts/policy-schema.js rewrites it)', () => {
    assert.deepEqual(
      JSON.parse(readFileSync(SCHEMA_FILE, 'utf8')),
      JSON.parse(JSON.stringify(policyJsonSchema())),
    );
  });
});
