const { chromium } = require('playwright-core');
const { findBrowser } = require('../../../scripts/lib/programs');
const { SetupError } = require('../../../scripts/lib/project');

const TIMEOUT_MS = 60_000;

/** A page in a headless Chromium of its own, which can reach only this machine. */
async function openBrowser() {
  const executablePath = findBrowser();
  if (!executablePath)
    throw new SetupError(
      'No Chromium or Chrome is on PATH. Install one, or set FIREBREAK_BROWSER to its path.',
    );
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(TIMEOUT_MS);
  // The workbench asks before it is left.
  page.on('dialog', (dialog) => dialog.accept().catch(() => {}));
  return { browser, page };
}

module.exports = { TIMEOUT_MS, openBrowser };
