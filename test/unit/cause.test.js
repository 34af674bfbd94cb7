const assert = require('node:assert/strict');
const { causeOf } = require('../../src/core/cause.ts');
const { hazard } = require('../../src/core/effects.ts');
const { RULES } = require('../../src/core/firewall.ts');
const { describeCell } = require('../../src/core/reasons.ts');

const label = (path) => path;
const file = (traits) => ({ kind: 'file', operation: 'delete', path: 'a', class: 'workspace', ...traits });
const contact = (traits) => ({ kind: 'network', host: 'host', ...traits });
const reasonOf = (name, effects) =>
  RULES.filter((rule) => rule.name === name)
    .map((rule) => rule.reason(effects, { label, policy: { limits: { deletes: 0 } } }))
    .find(Boolean);
const firstSentence = (text) => text.slice(0, text.indexOf('. ') + 1);

describe('the cause that a person is shown', () => {
  it("drops the advice of each of the firewall's rules", () => {
    for (const [name, effect] of [
      ['tamper', file({ tampers: true })],
      ['secret-egress', contact({ carriesSecret: true })],
      ['loses-work', file({ loses: 'uncommitted' })],
      ['scope', file({ outOfScope: true })],
      ['delete-limit', file()],
      ['irrecoverable', file({ irrecoverable: true })],
      ['network', contact()],
      ['network', contact({ sends: true })],
    ]) {
      const reason = reasonOf(name, [effect]);
      assert.equal(causeOf({ reason, effects: [effect] }), firstSentence(reason));
    }
  });

  it('drops the advice of each class of path', () => {
    for (const pathClass of ['scratch', 'workspace', 'outside', 'protected']) {
      const reason = describeCell(file({ class: pathClass }), label);
      assert.equal(causeOf({ reason, effects: [] }), firstSentence(reason));
    }
  });

  it('speaks to the person', () => {
    assert.equal(
      causeOf({ reason: describeCell(file({ class: 'sensitive' }), label), effects: [] }),
      'Deleting a touches a file that runs later with your authority.',
    );
  });

  it("drops a hazard's advice, and no sentence of its detail", () => {
    const detail = 'It would drop "a. b". That is final.';
    for (const advice of ['Take a copy first.', undefined]) {
      const effects = [file(), hazard('irreversible', detail, advice)];
      assert.equal(causeOf({ reason: reasonOf('irreversible', effects), effects }), detail);
    }
  });
});
