// The libraries through which real agent extensions reach files and processes.
const fs = require('node:fs');
const path = require('node:path');
const { cachedPackages } = require('../../scripts/lib/install-packages');

const libraries = cachedPackages('agent-libraries', {
  '@modelcontextprotocol/sdk': '1.32.3',
  '@opentelemetry/api': '1.9.1',
  '@opentelemetry/instrumentation-fs': '0.42.0',
  execa: '9.6.0',
  'fs-extra': '11.3.0',
  'fs-monkey': '1.1.0',
  'mock-fs': '5.5.0',
  'proper-lockfile': '4.1.2',
  'require-in-the-middle': '8.0.1',
  'simple-git': '3.28.0',
  'write-file-atomic': '5.0.1',
});

/** Gives an installed extension its own copy, since a call belongs to the folder that its code lies in. */
async function addLibraries(extensionFolder) {
  await libraries.ensure();
  fs.cpSync(libraries.file('.'), path.join(extensionFolder, 'node_modules'), { recursive: true });
}

module.exports = { addLibraries };
