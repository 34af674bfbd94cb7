const assert = require('node:assert/strict');
const { join } = require('node:path');
const ts = require('typescript');
const { declarationsIn } = require('./support/declarations');
const { STATE, ok, write } = require('./support/machine');
const { FROZEN, ROOT, surface, useFrozenHome } = require('./support/release');
const { surfaceOf } = require('./support/surface');

const ROW = '{ scratch: allow, workspace: allow, sensitive: block, outside: block, protected: block }';
const EVERY_KEY = `version: 1
extends: strict
mode: enforce
scope: ['src/**']
paths: { scratch: [out], workspace: [AGENTS.md], sensitive: [Makefile], protected: [data] }
matrix: { read: ${ROW}, create: ${ROW}, modify: ${ROW}, delete: ${ROW} }
commands: { trust: [make], quarantine: [make install], block: [make clean] }
tools: { quarantine: ['mcp__a__*'], block: ['mcp__b__*'] }
network: { allow: [docs.example.test] }
limits: { deletes: 7 }
storage: { quota: 100, days: 3650 }
fork: { backend: local, timeout: 30, partial: block }
daytona: { image: 'node:20', url: 'https://daytona.example.test', target: eu, upload: 10, timeout: 30 }
review: { wait: 5 }
`;

describe("the release's names", () => {
  useFrozenHome({ shared: true });
  let current;
  before(async () => (current = await surfaceOf(ROOT)));

  for (const [kind, names] of Object.entries(surface.names)) {
    it(`keeps every ${kind}`, () => {
      const missing = names.filter((name) => !current.names[kind].includes(name));
      assert.deepEqual(missing, []);
    });
  }

  it('requires no further input of an old tool', () => {
    const known = Object.values(surface.names).flat();
    const isInOldObject = (input) => known.includes(input.replace(/\.\w+$/, ': object'));
    const added = current.requiredInputs.filter((input) => !surface.requiredInputs.includes(input));
    assert.deepEqual(added.filter(isInOldObject), []);
  });

  // The list of keys comes from the schema file, which the command line does not read.
  it('accepts a policy that sets every key', async () => {
    write(join(STATE, 'policy.yaml'), EVERY_KEY);
    const { problems, effective } = JSON.parse(await ok('policy', 'check', '--json'));
    assert.deepEqual([problems, effective.limits.deletes], [[], 7]);
  });
});

describe("an extension written for the release's API", () => {
  function errorsWith(declarations) {
    const { options } = ts.convertCompilerOptionsFromJson(
      {
        strict: true,
        target: 'ES2022',
        module: 'preserve',
        types: [],
        skipDefaultLibCheck: true,
        paths: { firebreak: [declarations] },
      },
      __dirname,
    );
    return ts
      .getPreEmitDiagnostics(ts.createProgram([join(__dirname, 'consumer.ts')], options))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
  }

  it("compiles against the release's declarations", () => {
    assert.deepEqual(errorsWith(join(FROZEN, 'api.d.ts')), []);
  });

  it('compiles against the current ones', () => {
    assert.deepEqual(errorsWith(declarationsIn(ROOT)), []);
  });
});
