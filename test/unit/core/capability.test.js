const assert = require('node:assert/strict');
const {
  CAPABILITY_LIFETIME_MS,
  CapabilityAuthority,
  CapabilityRefused,
} = require('../../../src/core/capability.ts');
const { assertMaps } = require('../../support/examples');

const FIELDS = ['run', 'agent', 'policyDigest', 'target', 'prior', 'payload'];
const binding = Object.fromEntries(FIELDS.map((field) => [field, `the ${field}`]));

describe('capabilities', () => {
  let now, authority, capability;
  beforeEach(() => {
    now = 1000;
    authority = new CapabilityAuthority(() => now);
    capability = authority.issue(binding);
  });

  it('can be used once', () => {
    authority.redeem(capability, binding);
    assert.throws(() => authority.redeem(capability, binding), { fault: 'spent' });
  });

  it('expire', () => {
    now += CAPABILITY_LIFETIME_MS;
    assert.throws(() => authority.redeem(capability, binding), { fault: 'expired' });
  });

  it('serve only the exact write', () => {
    for (const field of FIELDS) {
      const other = { ...binding, [field]: 'other' };
      assert.throws(() => authority.redeem(capability, other), { fault: field });
      assert.throws(() => authority.redeem({ ...capability, binding: other }, other), { fault: 'forged' });
    }
  });

  it('cannot be altered, or carried to another guard', () => {
    for (const change of [
      { id: 'x' },
      { expiresAt: 1e15 },
      { mac: '' },
      { mac: undefined },
      { mac: [...Buffer.from(capability.mac)] },
      { binding: null },
    ]) {
      assert.throws(() => authority.redeem({ ...capability, ...change }, binding), { fault: 'forged' });
    }
    assert.throws(() => new CapabilityAuthority(() => now).redeem(capability, binding), { fault: 'forged' });
  });

  it('last for 30 seconds, however many more are issued', () => {
    now += 29_999;
    authority.issue(binding);
    authority.redeem(capability, binding);
    assert.equal(capability.expiresAt, 31_000);
  });

  it('stay void if the clock is set back after they were swept away', () => {
    now += CAPABILITY_LIFETIME_MS;
    authority.issue(binding);
    now -= 1;
    assert.throws(() => authority.redeem(capability, binding), { fault: 'spent' });
  });

  it('say why they are refused', () =>
    assertMaps(
      (fault) => new CapabilityRefused(fault).message,
      [
        ['forged', 'the capability is not genuine'],
        ['expired', 'the capability expired'],
        ['spent', 'the capability was already used'],
        ['run', 'the guarded run changed after the decision'],
        ['agent', 'the capability belongs to another agent'],
        ['policyDigest', 'the policy changed after the decision'],
        ['target', 'the target changed after the decision'],
        ['prior', 'the file changed after the decision'],
        ['payload', 'the content differs from what was decided'],
      ],
    ));
});
