const fs = require('node:fs');
const path = require('node:path');
const { lock } = require('./lock');
const { findProgram, run } = require('./programs');
const { CACHE, SetupError } = require('./project');

const VERSION = '4.114.0';
const PREFIX = path.join(CACHE, `code-server-${VERSION}`);
const INSTALLED = path.join(PREFIX, '.installed');

// Debian has no code-server, and npm's needs Node 22 and a native build.
const NO_INSTALLER = `This needs code-server (VS Code in a browser), and found no way to install it.
Put one of these on PATH, then try again:

  micromamba, mamba or conda   code-server ${VERSION} then comes from conda-forge, into .cache/, without root
                               with Homebrew: brew install micromamba
                               otherwise: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html
  code-server 4.101 or later   https://coder.com/docs/code-server/install`;

/** conda-forge's launcher splits its arguments at spaces, so its entry point is run directly. */
function condaCommand(prefix) {
  const command = ['bin/node', 'share/code-server/out/node/entry.js'].map((file) => path.join(prefix, file));
  return command.every((file) => fs.existsSync(file)) ? command : undefined;
}

function commandOnPath() {
  const launcher = findProgram('code-server');
  return launcher && (condaCommand(path.resolve(fs.realpathSync(launcher), '..', '..')) ?? [launcher]);
}

async function installFromCondaForge(installer) {
  const release = await lock(`${PREFIX}.lock`);
  try {
    if (fs.existsSync(INSTALLED)) return;
    console.log(`Installing code-server ${VERSION} from conda-forge into ${PREFIX}`);
    fs.rmSync(PREFIX, { recursive: true, force: true });
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    run(installer, ['create', '--yes', '--quiet', '--prefix', PREFIX, ...channel, `code-server=${VERSION}`]);
    fs.writeFileSync(INSTALLED, '');
  } finally {
    release();
  }
}

/** The command that runs code-server, as `[program, ...arguments]`. Installs it if there is none. */
async function ensureCodeServer() {
  if (fs.existsSync(INSTALLED)) return condaCommand(PREFIX);
  const existing = commandOnPath();
  if (existing) return existing;
  const installer = findProgram('micromamba', 'mamba', 'conda');
  if (!installer) throw new SetupError(NO_INSTALLER);
  await installFromCondaForge(installer);
  return condaCommand(PREFIX);
}

module.exports = { ensureCodeServer };
