/**
 * A real VS Code (code-server in Chromium) with the packaged VSIX installed. Run `npm run package` first.
 *
 * `await openEditor(options)`, every option optional:
 *   files       { 'path': content }, committed to a new Git repository (ignored ones are only written)
 *   settings    user settings
 *   extensions  extension folders to install too, such as 'test/fixtures/agent'
 *   folders     { name: files }: more repositories, making a multi-root workspace
 *   theme       'dark' (default), 'light', 'high-contrast', or a theme's name
 *   trust       false opens the workspace in Restricted Mode
 *   installed   false leaves the VSIX out until `install()`
 *
 * It gives:
 *   page                       Playwright's page
 *   workspace, roots           the repository's path; the paths of all workspace folders
 *   home, stateHome, env       the throwaway HOME and FIREBREAK_HOME; the editor's environment, for the CLI
 *   profile                    the editor's folders, such as `extensions`
 *   runCommand(title)          through the Command Palette, by full title: 'Firebreak: Run Demo'
 *   webview()                  a frame locator for the Firebreak view's content; open the view first
 *   open(place)                opens { folder }, { workspace } or, with nothing, an empty window
 *   install()                  installs the VSIX into the running editor
 *   reload()                   reloads the window
 *   screenshot(name)           writes .cache/screenshots/NAME.png and returns that path
 *   close()                    ends the browser, the editor and its guards, and removes the folders
 *
 * Editors share nothing, so several can be open at once.
 */
const fs = require('node:fs');
const path = require('node:path');
const { installVsix, startCodeServer } = require('../../scripts/lib/code-server');
const { CACHE, VSIX } = require('../../scripts/lib/project');
const { openBrowser } = require('./editor/browser');
const { endExtensionHosts, extensionHosts } = require('./editor/extension-hosts');
const { createSandbox } = require('./editor/sandbox');
const { runCommand, waitForWorkbench, webview } = require('./editor/workbench');

const THEMES = {
  dark: 'Default Dark Modern',
  light: 'Default Light Modern',
  'high-contrast': 'Default High Contrast',
};

async function openEditor({ theme = 'dark', trust = true, installed = true, settings, ...contents } = {}) {
  if (!fs.existsSync(VSIX)) throw new Error(`${VSIX} is missing. Run: npm run package`);
  const sandbox = createSandbox({
    ...contents,
    settings: { 'workbench.colorTheme': THEMES[theme] ?? theme, ...settings },
  });
  const { env, home, profile, roots, stateHome, workspace, workspaceFile } = sandbox;
  let server, browser, page;
  const install = () => installVsix(VSIX, { profile, env });

  async function close() {
    try {
      await browser?.close();
    } finally {
      server?.stop();
      sandbox.remove();
    }
  }

  /** While the old window's extension host lives, the guard takes its silence for a person who may be at work. */
  async function replaceWindow(navigate) {
    const former = extensionHosts(server);
    await navigate();
    await waitForWorkbench(page);
    await endExtensionHosts(server, former);
  }

  try {
    if (installed) await install();
    server = await startCodeServer({ profile, env, password: false, trust });
    ({ browser, page } = await openBrowser());
    await page.goto(server.address(workspaceFile ? { workspace: workspaceFile } : { folder: workspace }));
    await waitForWorkbench(page);
  } catch (error) {
    await close();
    throw error;
  }

  return {
    close,
    env,
    home,
    install,
    page,
    profile,
    roots,
    stateHome,
    workspace,
    open: (place = { ew: true }) => replaceWindow(() => page.goto(server.address(place))),
    runCommand: (title) => runCommand(page, title),
    webview: () => webview(page),
    reload: () => replaceWindow(() => page.reload()),
    async screenshot(name) {
      const file = path.join(CACHE, 'screenshots', `${name}.png`);
      await page.screenshot({ path: file });
      return file;
    },
  };
}

module.exports = { openEditor };
