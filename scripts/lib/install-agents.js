// The real agent CLIs that `test:real-agents` drives: about 1 GB, so they live in .cache/, not in node_modules.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { lock } = require('./lock');
const { run } = require('./programs');
const { CACHE } = require('./project');
const { writeFiles } = require('./repository');
const { npmCommand } = require('./setup');

const VERSIONS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@github/copilot': '1.0.102',
  '@google/gemini-cli': '0.72.0',
  '@openai/codex': '0.177.3',
};
const MANIFEST = JSON.stringify({ private: true, dependencies: VERSIONS }, null, 2);
const PREFIX = path.join(CACHE, `agents-${createHash('sha256').update(MANIFEST).digest('hex').slice(0, 8)}`);
const INSTALLED = path.join(PREFIX, '.installed');

/** A path inside the installed packages. */
const agentFile = (name) => path.join(PREFIX, 'node_modules', name);

async function ensureAgents() {
  if (fs.existsSync(INSTALLED)) return;
  const release = await lock(`${PREFIX}.lock`);
  try {
    if (fs.existsSync(INSTALLED)) return;
    console.log(`Installing ${Object.keys(VERSIONS).join(', ')} into ${PREFIX}`);
    fs.rmSync(PREFIX, { recursive: true, force: true });
    writeFiles(PREFIX, { 'package.json': MANIFEST });
    // The optional dependencies hold the native programs.
    const flags = ['--ignore-scripts', '--include=optional', '--no-package-lock', '--no-audit', '--no-fund'];
    run(...npmCommand('install', '--prefix', fs.realpathSync(PREFIX), ...flags), { cwd: PREFIX });
    fs.writeFileSync(INSTALLED, '');
  } finally {
    release();
  }
}

module.exports = { VERSIONS, agentFile, ensureAgents };
