// Where the parser and Bash disagree, reading must match Bash, or call the line opaque.
const assert = require('node:assert/strict');
const LINES = require('./support/disputed-lines');
const { TrialProject, assertCovered } = require('./support/trial');

describe('reading agrees with Bash', () => {
  let project;
  before(() => (project = new TrialProject()));
  after(() => project.dispose());

  for (const [topic, lines] of Object.entries(LINES)) {
    describe(`on ${topic}`, () => {
      for (const line of lines) {
        it(JSON.stringify(line), async () => {
          const trial = await project.trial(line);
          assert.notDeepEqual(trial.changes, [], 'The line changes nothing, so it proves nothing.');
          assertCovered(trial);
        });
      }
    });
  }

  it('and fully reads the everyday forms', async () => {
    const everyday = ['touch \\\n new', "cat <<'E' > new\n`a`\nE", 'cd sub && echo x > new', 'touch new # a'];
    for (const line of everyday) {
      const { fullyRead, changes, read } = await project.trial(line);
      assert.deepEqual({ line, fullyRead, read }, { line, fullyRead: true, read: changes });
    }
  });
});
