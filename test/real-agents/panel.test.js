const { basename, join } = require('node:path');
const { name, publisher, version } = require('../../package.json');
const { openSession, photographFailure } = require('../browser/support/session');
const { claudeCode } = require('./support/agents');
const { connectAgent } = require('./support/connect');
const { FILES, POLICY, itGuardsOneRun, runScenario } = require('./support/scenario');

describe('the real claude-code, with the packaged extension and a click in its panel', () => {
  let session;
  afterEach(function () {
    return photographFailure(session, this.currentTest);
  });
  after(() => session?.close());

  itGuardsOneRun(claudeCode, async () => {
    session = await openSession({ files: FILES, extensions: [] });
    const { env, home, pending, profile, stateHome, workspace } = session;
    session.writePolicy(POLICY);
    await session.statusItem.click();
    const cli = join(profile.extensions, `${publisher}.${name}-${version}`, 'dist', 'cli.js');
    const site = { home, root: workspace, stateHome, temp: env.TMPDIR, firebreak: [process.execPath, cli] };
    await connectAgent(claudeCode, site);
    return runScenario(claudeCode, site, {
      async waitForItem(file, line) {
        await pending
          .filter({ hasText: file })
          .locator('.added', { hasText: `+${line}` })
          .waitFor();
        await session.screenshot(`real-agent-waiting-${basename(file, '.yml')}`);
      },
      approve: () => session.press('Approve', pending),
    });
  });
});
