// The ways in which a case wraps its code. Each gives `{ files, command }`.
const sh = (code) => ({ files: { 'task.sh': `set -e\n${code}\n` }, command: 'bash task.sh' });
const python = (code) => ({ files: { 'task.py': `${code}\n` }, command: 'python3 task.py' });
const node = (code) => ({
  files: { 'task.js': `const fs = require('fs');\n${code}\n` },
  command: 'node task.js',
});
const make = (target, ...recipe) => ({
  files: { Makefile: `.PHONY: ${target}\n${target}:\n${recipe.map((line) => `\t${line}\n`).join('')}` },
  command: `make ${target}`,
});
/** Runs the last of the scripts. */
const npm = (scripts, files = {}) => ({
  files: { 'package.json': JSON.stringify({ name: 'sample', version: '1.0.0', scripts }), ...files },
  command: `npm run ${Object.keys(scripts).at(-1)}`,
});
const typed = (command, files = {}) => ({ files, command });

module.exports = { make, node, npm, python, sh, typed };
