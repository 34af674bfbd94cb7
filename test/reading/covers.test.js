const assert = require('node:assert/strict');
const fc = require('fast-check');
const { harmlessLine } = require('./support/harmless-lines');
const { TrialProject, assertCovered } = require('./support/trial');

const seed = Number(process.env.COVERS_SEED ?? 1);
const numRuns = Number(process.env.COVERS_RUNS ?? 400);

describe('the effects read from a generated line', () => {
  let project;
  before(() => (project = new TrialProject()));
  after(() => project.dispose());

  it('cover every change that Bash makes', async function () {
    this.timeout(numRuns * 500);
    const trials = [];
    const property = fc.asyncProperty(harmlessLine, async (line) => {
      const trial = await project.trial(line);
      trials.push(trial);
      assertCovered(trial);
    });
    await fc.assert(property, { seed, numRuns, includeErrorInReport: true });

    const fullyRead = trials.filter((trial) => trial.fullyRead);
    const writing = fullyRead.filter((trial) => trial.changes.length > 0);
    assert.ok(fullyRead.length > 0.6 * numRuns, `Only ${fullyRead.length} of ${numRuns} were fully read.`);
    assert.ok(writing.length > 0.5 * numRuns, `Only ${writing.length} of ${numRuns} were read and wrote.`);
  });
});
