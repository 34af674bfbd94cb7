const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { CACHE } = require('./project');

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

if (require.main === module) {
  const { downloadAndUnzipVSCode, SilentReporter } = require('@vscode/test-electron');
  downloadAndUnzipVSCode({ cachePath: path.join(CACHE, 'vscode'), reporter: new SilentReporter() }).then(
    console.log,
  );
}

module.exports = { downloadDesktop, hasDisplay, rootArgs };
