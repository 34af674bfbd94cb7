const fs = require('node:fs');
const path = require('node:path');
const { run } = require('./programs');

/** Writes `{ 'relative/path': content }` under a folder. */
function writeFiles(folder, files) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
}

/** Makes a Git repository whose one commit holds everything in the folder that is not ignored. */
function createRepository(folder, files = {}) {
  writeFiles(folder, files);
  // The person's own Git settings (signing, hooks, a GIT_DIR) must not reach this repository.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) => run('git', args, { cwd: folder, env, quiet: true });
  git('init', '--initial-branch=main');
  git('config', 'user.name', 'Firebreak');
  git('config', 'user.email', 'firebreak@example.test');
  git('add', '--all');
  git('commit', '--allow-empty', '--message', 'Start the project');
  return folder;
}

module.exports = { createRepository, writeFiles };
