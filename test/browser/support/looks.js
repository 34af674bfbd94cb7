const assert = require('node:assert/strict');
const axe = require('axe-core');
const { eventually } = require('./session');

/** By the kind that VS Code tells the page. */
const THEMES = {
  dark: 'Dark Modern',
  light: 'Light Modern',
  'high-contrast': 'Dark High Contrast',
  'high-contrast-light': 'Light High Contrast',
};

async function useTheme({ page, panel, runCommand }, kind) {
  await runCommand('Preferences: Color Theme');
  await page.getByPlaceholder('Select Color Theme').fill(THEMES[kind]);
  await page.locator('.quick-input-list').getByText(THEMES[kind], { exact: true }).first().click();
  await page.locator('.quick-input-widget').waitFor({ state: 'hidden' });
  await panel.locator(`body[data-vscode-theme-kind="vscode-${kind}"]`).waitFor();
}

/** Drags the side bar's edge until the page is this wide. */
const resizePanel = ({ page, panel }, width) =>
  eventually(async () => {
    const pageWidth = () =>
      panel.locator('body').evaluate((body) => body.ownerDocument.defaultView.innerWidth);
    const bar = await page.locator('.part.sidebar').boundingBox();
    const [x, y] = [bar.x + bar.width, bar.y + 15];
    const change = width - (await pageWidth());
    if (change === 0) return;
    await page.mouse.move(x + 1, y);
    await page.mouse.down();
    await page.mouse.move(x + 1 + change, y, { steps: 3 });
    await page.mouse.up();
    assert.equal(await pageWidth(), width);
  });

/** What axe-core finds, one line for each element. */
async function accessibilityFaults({ panel }) {
  const body = panel.locator('body');
  const frame = await (await body.elementHandle()).ownerFrame();
  await frame.evaluate(axe.source);
  const { violations, passes } = await body.evaluate(({ ownerDocument, style }) => {
    // The page is transparent, and axe-core cannot see the side bar behind it.
    style.background = 'var(--vscode-sideBar-background)';
    return ownerDocument.defaultView.axe.run(ownerDocument);
  });
  assert.ok(
    passes.some(({ id }) => id === 'color-contrast'),
    'No contrast was measured.',
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, any }) => `${id}: ${target.join(' ')} ${any[0]?.message ?? ''}`),
  );
}

/** The elements that reach past the page's edge or scroll sideways. Text cut with an ellipsis does neither. */
const overflowing = ({ panel }) =>
  panel.locator('html').evaluate((html) => {
    const { getComputedStyle } = html.ownerDocument.defaultView;
    const isCut = (element) =>
      element && (getComputedStyle(element).textOverflow === 'ellipsis' || isCut(element.parentElement));
    const scrolls = (element) => element === html || getComputedStyle(element).overflowX === 'auto';
    return [html, ...html.querySelectorAll('main *')]
      .filter(
        (element) =>
          (element.getBoundingClientRect().right > html.clientWidth + 0.5 && !isCut(element.parentElement)) ||
          (scrolls(element) && element.scrollWidth > element.clientWidth),
      )
      .map((element) => element.outerHTML.slice(0, 120));
  });

module.exports = { THEMES, accessibilityFaults, overflowing, resizePanel, useTheme };
