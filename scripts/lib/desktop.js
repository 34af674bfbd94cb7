const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { endMatching, onExit } = require('./processes');
const { findProgram } = require('./programs');
const { CACHE, SetupError } = require('./project');

const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;

const hasDisplay = () =>
  process.platform === 'linux'
    ? Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
    : !process.env.SSH_CONNECTION;

/** Electron refuses to start as root with its sandbox on. */
const rootArgs = () => (process.getuid?.() === 0 ? ['--no-sandbox'] : []);

/** Desktop VS Code from `@vscode/test-electron`: `{ executable }`, or `{ reason }` when there is none. */
function downloadDesktop() {
  if (!hasDisplay()) return { reason: 'there is no display' };
  console.log('Fetching desktop VS Code');
  // In a process of its own, because a refused download can surface as an uncaught error.
  const { status, stdout } = spawnSync(process.execPath, [__filename], {
    encoding: 'utf8',
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  if (status !== 0) return { reason: 'desktop VS Code could not be downloaded' };
  return { executable: stdout.trim().split('\n').at(-1) };
}

/** The `code` of a remote window or of WSL drives the person's own editor, whatever profile it is given. */
function cliOnPath() {
  const cli = findProgram('code');
  return cli && !/[\\/]remote-cli[\\/]|^\/mnt\/[a-z]\//.test(fs.realpathSync(cli)) ? cli : undefined;
}

function downloadedCli() {
  const { executable, reason } = downloadDesktop();
  if (executable) return require('@vscode/test-electron').resolveCliPathFromVSCodeExecutablePath(executable);
  console.log(`Using code-server: ${reason}.`);
}

function invocation(cli, args, { profile, env }) {
  const all = [...profile.args, ...rootArgs(), ...args];
  // On Windows the command is a batch file, which only a shell runs.
  if (process.platform !== 'win32') return [cli, all, { env, stdio: 'inherit' }];
  return [`"${cli}"`, all.map((arg) => `"${arg}"`), { env, stdio: 'inherit', shell: true }];
}

/** The command line of the first desktop VS Code that takes the VSIX. One that is too old refuses it. */
function desktopWithVsix(vsix, context) {
  for (const find of [cliOnPath, downloadedCli]) {
    const cli = find();
    if (!cli) continue;
    if (spawnSync(...invocation(cli, ['--install-extension', vsix, '--force'], context)).status === 0)
      return cli;
    console.log(`${cli} could not install the extension.`);
  }
}

/** Opens a folder and waits for its window to close. */
function openDesktop(cli, folder, context) {
  // The command line detaches the editor, so its processes are known by the private profile that they name.
  onExit(() =>
    endMatching(
      (line) => line.includes('--user-data-dir') && line.includes(context.profile.userData),
      'SIGTERM',
    ),
  );
  const child = spawn(
    ...invocation(cli, ['--new-window', '--wait', '--disable-workspace-trust', folder], context),
  );
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('exit', (status) =>
      status ? reject(new SetupError(`VS Code exited with ${status}.`)) : resolve(),
    );
  });
}

if (require.main === module) {
  const { downloadAndUnzipVSCode, SilentReporter } = require('@vscode/test-electron');
  downloadAndUnzipVSCode({ cachePath: path.join(CACHE, 'vscode'), reporter: new SilentReporter() }).then(
    console.log,
  );
}

module.exports = { desktopWithVsix, downloadDesktop, hasDisplay, openDesktop };
