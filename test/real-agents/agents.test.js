const assert = require('node:assert/strict');
const fs = require('node:fs');
const { until } = require('../support/project');
const { AGENTS } = require('./support/agents');
const { connectAgent, firebreak } = require('./support/connect');
const { drive } = require('./support/drive');
const { itGuardsOneRun, runScenario } = require('./support/scenario');
const { Site } = require('./support/site');

const REVIEW_DUE_MS = 120_000;

for (const agent of AGENTS) {
  describe(`the real ${agent.id}`, () => {
    let site;
    before(() => connectAgent(agent, (site = new Site())));
    after(() => site?.dispose());

    describe('in one run', () => {
      itGuardsOneRun(agent, async () => {
        firebreak(site, 'pending');
        const window = await site.window();
        const firstPending = async () => (await window.call('status', {})).pending[0];
        return runScenario(agent, site, {
          waitForItem: () => until(firstPending, 'an item to review', REVIEW_DUE_MS),
          approve: ({ id, revision }) => window.call('approve', { id, revision }),
        });
      });
    });

    describe('without Firebreak', () => {
      /** The delete is one that Firebreak would refuse. */
      async function assertToolsRun(name) {
        site.write('.env', 'API_KEY=made-up-value-1234\n');
        const steps = await drive(agent, site, {
          create: agent.tools.create(site.path(name), 'made\n'),
          remove: agent.tools.shell('rm .env'),
        });
        assert.deepEqual([site.read(name), site.read('.env')], ['made\n', undefined], JSON.stringify(steps));
      }

      it('runs its tools when the program files are gone and the hooks are still there', async () => {
        await site.killGuard();
        fs.renameSync(site.programFiles, `${site.programFiles} aside`);
        try {
          await assertToolsRun('src/removed.js');
        } finally {
          fs.renameSync(`${site.programFiles} aside`, site.programFiles);
        }
      });

      it('runs its tools when the state folder is gone and the settings still name it', async () => {
        fs.renameSync(site.stateHome, `${site.stateHome} aside`);
        try {
          await assertToolsRun('src/stateless.js');
        } finally {
          fs.renameSync(`${site.stateHome} aside`, site.stateHome);
        }
      });

      it('runs its tools after `firebreak uninstall`', async () => {
        firebreak(site, 'uninstall', agent.id);
        await assertToolsRun('src/uninstalled.js');
      });
    });
  });
}
