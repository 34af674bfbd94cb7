const assert = require('node:assert/strict');
const fs = require('node:fs');
const { sha256 } = require('../../src/core/digest.ts');
const { WriteLog } = require('../../src/guard/confine/write-log.ts');
const { capture } = require('../../src/platform/capture.ts');
const { until, useProjects } = require('../support/project');

describe("the log of a fenced command's writes", () => {
  const make = useProjects();

  it('does not take a file that is opened during a look for one that was left empty', async () => {
    const path = make({ git: false, files: { 'a.txt': 'old\n' } }).path('a.txt');
    const before = capture(path, sha256);
    const steps = [() => fs.truncateSync(path), () => fs.writeFileSync(path, 'new\n')];
    // Each step comes just after the look has found that the command holds nothing open.
    const log = new WriteLog(sha256, () => (steps.shift()?.(), new Set()), Date.now());
    log.note(path, { movesFolder: false, modifies: true });
    await until(() => steps.length < 2);
    steps.shift()?.();
    log.stop();
    const change = { path, before, after: capture(path, sha256) };
    assert.deepEqual(log.partOf(change), change);
  });
});
