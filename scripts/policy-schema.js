// Writes policies/policy.schema.json from the schema that the guard itself checks policies against.
require('tsx/cjs');
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const z = require('zod');
const { policyFileSchema } = require('../src/core/policy/schema.ts');

const SCHEMA_FILE = join(__dirname, '..', 'policies', 'policy.schema.json');

function policyJsonSchema() {
  return {
    title: 'Firebreak policy',
    ...z.toJSONSchema(policyFileSchema, { io: 'input', target: 'draft-7' }),
  };
}

if (require.main === module) writeFileSync(SCHEMA_FILE, `${JSON.stringify(policyJsonSchema(), null, 2)}\n`);

module.exports = { SCHEMA_FILE, policyJsonSchema };
