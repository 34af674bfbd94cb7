const { join } = require('node:path');
const { parsePolicyFile } = require('../../src/core/policy/file.ts');
const { applyLayer } = require('../../src/core/policy/layers.ts');
const { loadShippedPolicies } = require('../../src/guard/state/policy-source.ts');

const shipped = loadShippedPolicies(join(__dirname, '..', '..', 'policies'));

const parse = (text) => parsePolicyFile('policy.yaml', Buffer.from(text));

const policyFrom = (text, base = shipped.balanced) => applyLayer(base, parse(text), shipped);

module.exports = { parse, policyFrom, shipped };
