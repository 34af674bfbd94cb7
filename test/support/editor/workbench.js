const { TIMEOUT_MS } = require('./browser');

const ATTEMPT_MS = 3000;

async function waitForWorkbench(page) {
  await page.locator('.monaco-workbench .statusbar-item').first().waitFor();
  await page.waitForFunction("performance.getEntriesByName('code/didStartWorkbench').length > 0");
}

/** Runs a command by its full title. The palette lists only what existed when it opened, hence the retries. */
async function runCommand(page, title) {
  const palette = page.locator('.quick-input-widget');
  const row = palette
    .locator('.monaco-list-row')
    .filter({ has: page.getByText(title, { exact: true }) })
    .first();
  for (const deadline = Date.now() + TIMEOUT_MS; ;) {
    try {
      // A focused webview or terminal can swallow the key.
      await page.evaluate('document.activeElement?.blur()');
      await page.keyboard.press('F1');
      await palette.locator('input[type=text]').fill(`>${title}`, { timeout: ATTEMPT_MS });
      await row.waitFor({ timeout: ATTEMPT_MS });
      // A webview that is still loading takes the focus, which closes the palette.
      return await row.click({ timeout: 5 * ATTEMPT_MS });
    } catch (cause) {
      if (Date.now() > deadline) throw new Error(`The Command Palette has no "${title}".`, { cause });
      await page.keyboard.press('Escape');
    }
  }
}

const webview = (page) =>
  page.frameLocator('iframe.webview[src*="extensionId=firebreak.firebreak"]').frameLocator('#active-frame');

module.exports = { runCommand, waitForWorkbench, webview };
