const { BOUND_FIELDS, CapabilityRefused } = require('../../src/core/capability.ts');
const { sha256 } = require('../../src/core/digest.ts');

/** Every field differs from the others, and from those of any other name. */
const bindingNamed = (name) =>
  Object.fromEntries(BOUND_FIELDS.map((field) => [field, sha256(`${name} ${field}`)]));

/** `accepted`, or the fault for which it was refused. */
function redeem(authority, capability, actual) {
  try {
    authority.redeem(capability, actual);
    return 'accepted';
  } catch (error) {
    if (error instanceof CapabilityRefused) return error.fault;
    throw error;
  }
}

module.exports = { bindingNamed, redeem };
