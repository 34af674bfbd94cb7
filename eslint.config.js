const js = require('@eslint/js');
const globals = require('globals');
const typescript = require('typescript-eslint');

/** The folders that each folder may import. Everything points towards core. */
const MAY_IMPORT = {
  core: [],
  platform: ['core'],
  shell: ['core'],
  runguard: ['core', 'platform'],
  fork: ['core', 'platform', 'runguard'],
  guard: ['core', 'platform', 'runguard', 'shell', 'fork'],
  client: ['core', 'platform'],
  demo: ['core', 'platform', 'client'],
  agents: ['core', 'platform'],
  cooperative: ['core', 'platform', 'client'],
  cli: ['core', 'platform', 'client', 'demo', 'agents', 'cooperative'],
  editor: ['core', 'platform', 'client', 'demo', 'agents', 'cooperative'],
  webview: ['core'],
};
const PURE = ['core', 'shell', 'webview'];

function boundary([folder, allowed]) {
  const others = Object.keys(MAY_IMPORT).filter((other) => other !== folder && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${others.join('|')})/`,
      message: `src/${folder} may import: ${allowed.join(', ') || 'no other folder'}.`,
    },
  ];
  if (folder !== 'editor') patterns.push({ regex: '^vscode$', message: 'Only src/editor imports vscode.' });
  if (PURE.includes(folder))
    patterns.push({ regex: '^node:(?!crypto$|path$)', message: `src/${folder} does no I/O.` });
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

module.exports = typescript.config(
  { ignores: ['dist/', '.cache/', '.vscode-test/'] },
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  { files: ['test/**/*.js'], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: __dirname } },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  Object.entries(MAY_IMPORT)
    .map(boundary)
    .map((block) => ({ ...block, ignores: ['**/*.{json,css}'] })),
);
