const assert = require('node:assert/strict');
const { BOUND_FIELDS, CAPABILITY_LIFETIME_MS, CapabilityAuthority } = require('../../src/core/capability.ts');

const binding = Object.fromEntries(BOUND_FIELDS.map((field) => [field, `the ${field}`]));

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
    for (const field of BOUND_FIELDS) {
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
      { binding: null },
    ]) {
      assert.throws(() => authority.redeem({ ...capability, ...change }, binding), { fault: 'forged' });
    }
    assert.throws(() => new CapabilityAuthority(() => now).redeem(capability, binding), { fault: 'forged' });
  });
});
