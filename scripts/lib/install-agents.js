// The real agent CLIs that `test:real-agents` drives: about 1 GB, so they live in .cache/, not in node_modules.
const { cachedPackages } = require('./install-packages');

const VERSIONS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@github/copilot': '1.0.102',
  '@google/gemini-cli': '0.72.0',
  '@openai/codex': '0.177.3',
};
const { ensure: ensureAgents, file: agentFile } = cachedPackages('agents', VERSIONS);

module.exports = { VERSIONS, agentFile, ensureAgents };
