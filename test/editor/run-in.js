const { createRequire } = require('node:module');
const { join } = require('node:path');
const { compileFunction } = require('node:vm');

/**
 * Runs `fn` as code of an extension: its source is compiled under a file name in that extension's folder.
 * It can use `fs`, `cp` and `require`, and nothing else from around it. `fs` is Node's own, as if it had loaded first.
 */
function runIn(folder, fn, ...args) {
  const filename = join(folder, 'own.js');
  const make = compileFunction(`return ${fn}`, ['fs', 'cp', 'require'], { filename });
  return make(
    process.getBuiltinModule('node:fs'),
    require('node:child_process'),
    createRequire(filename),
  )(...args);
}

module.exports = { runIn };
