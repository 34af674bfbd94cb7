const assert = require('node:assert/strict');
const { causeOf } = require('../../../src/text/cause.ts');
const { hazard } = require('../../../src/core/effects.ts');
const { decide } = require('../../../src/core/policy/firewall.ts');
const { buildMatrix } = require('../../../src/core/policy/policy.ts');
const { shipped } = require('../../support/policies');

const file = (extra) => ({ kind: 'file', operation: 'delete', path: 'a', class: 'workspace', ...extra });
const request = (extra) => ({ kind: 'network', host: 'host', ...extra });

function causeFor(effects, policy = shipped.balanced) {
  return causeOf({ ...decide(effects, { policy, label: String }), effects });
}

describe('the cause of a verdict', () => {
  it("is the firewall's reason without its advice to the agent", () => {
    const closed = { ...shipped.balanced, matrix: buildMatrix(() => 'BLOCK') };
    const causes = [
      ...['scratch', 'workspace', 'sensitive', 'outside', 'protected'].map((pathClass) =>
        causeFor([file({ class: pathClass })], closed),
      ),
      ...[{ tampers: true }, { loses: 'unsaved' }, { outOfScope: true }, { irrecoverable: true }].map(
        (extra) => causeFor([file(extra)]),
      ),
      ...[{}, { sends: true }, { carriesSecret: true }].map((extra) => causeFor([request(extra)])),
      causeFor(Array(21).fill(file())),
    ];
    for (const cause of causes) assert.match(cause, /^[^.]+\.$/, `not one sentence: ${cause}`);
  });

  it("drops a hazard's own advice, and nothing else", () => {
    assert.equal(causeFor([file(), hazard('opaque', 'It hides. Twice.', 'Show it.')]), 'It hides. Twice.');
    assert.equal(causeFor([hazard('opaque', 'It hides. Twice.')]), 'It hides. Twice.');
  });

  it('speaks to the person', () =>
    assert.equal(
      causeFor([file({ class: 'sensitive' })]),
      'Deleting a touches a file that runs later with your authority.',
    ));
});
