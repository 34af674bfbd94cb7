// A capability that was altered in any way is refused as forged.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { BOUND_FIELDS, CapabilityAuthority } = require('../../src/core/capability.ts');
const { sha256 } = require('../../src/core/digest.ts');
const { bindingNamed, redeem } = require('../lib/capabilities');
const { SEED } = require('../lib/projects');

const CAPABILITIES = 100;
const MUTANTS_EACH = 1000;
const FIELDS = ['id', 'expiresAt', 'mac', ...BOUND_FIELDS];
const CHARACTERS = [...'0123456789abcdefABCDEF-"\\,[] \n\0é🔥'];

const flat = ({ binding, ...rest }) => ({ ...rest, ...binding });
const envelope = ({ id, expiresAt, mac, ...binding }) => ({ id, expiresAt, mac, binding });
const textOf = (fields) => JSON.stringify(FIELDS.map((field) => [typeof fields[field], fields[field]]));

const spliced =
  (removed, inserts) =>
  (fields, { field, at, character }) => {
    const characters = [...String(fields[field])];
    const text = characters.toSpliced(at % characters.length, removed, inserts ? character : '').join('');
    return { [field]: field === 'expiresAt' && /^\d+$/.test(text) ? Number(text) : text };
  };

/** Each gives the fields to change. `donor` is another genuine, unspent capability. */
const MUTATIONS = [
  spliced(1, true),
  spliced(0, true),
  spliced(1, false),
  spliced(Infinity, false),
  (fields, { field }) => ({ [field]: String(fields[field]).toUpperCase() }),
  (fields, { field, at }) => ({ [field]: [undefined, null, true, at, {}, [fields[field]]][at % 6] }),
  (fields, { field, other }) => ({ [field]: fields[other], [other]: fields[field] }),
  // The same text overall, with the border between two fields moved.
  (fields, { field, other, at }) => {
    const joined = `${fields[field]}${fields[other]}`;
    return { [field]: joined.slice(0, at % joined.length), [other]: joined.slice(at % joined.length) };
  },
  (_fields, { field, other }, donor) => ({ [field]: donor[field], [other]: donor[other] }),
  ({ expiresAt }, { at }) => ({ expiresAt: expiresAt + at }),
];

const STEPS = fc.noBias(
  fc.array(
    fc.record({
      mutate: fc.constantFrom(...MUTATIONS),
      field: fc.constantFrom(...FIELDS),
      other: fc.constantFrom(...FIELDS),
      at: fc.nat(1_000_000),
      character: fc.constantFrom(...CHARACTERS),
    }),
    { minLength: 1, maxLength: 2 },
  ),
);

function mutantsOf(original, donor, seed) {
  const mutants = new Map();
  for (const steps of fc.sample(STEPS, { seed, numRuns: 2 * MUTANTS_EACH })) {
    const mutant = steps.reduce(
      (fields, step) => ({ ...fields, ...step.mutate(fields, step, donor) }),
      original,
    );
    mutants.set(textOf(mutant), mutant);
  }
  mutants.delete(textOf(original));
  return [...mutants].slice(0, MUTANTS_EACH);
}

module.exports = async (report) => {
  const rejected = report.row('Mutated capability envelopes are rejected', 100_000);
  const accepted = report.row('Their unmutated originals are then accepted', CAPABILITIES);
  const authority = new CapabilityAuthority(() => 1_700_000_000_000);
  for (let number = 0; number < CAPABILITIES; number++) {
    const [original, donor] = ['original', 'donor'].map((role) =>
      authority.issue(bindingNamed(role + number)),
    );
    for (const [text, fields] of mutantsOf(flat(original), flat(donor), SEED + number)) {
      const mutant = envelope(fields);
      // The request matches what the mutant says, so only the MAC can refuse it.
      await rejected.check(sha256(text), () => {
        const result = redeem(authority, mutant, mutant.binding);
        if (result !== 'forged') throw new Error(`${text} was ${result}`);
      });
    }
    await accepted.check(original.id, () =>
      assert.equal(redeem(authority, original, original.binding), 'accepted'),
    );
  }
};
