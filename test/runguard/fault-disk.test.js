const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { join } = require('node:path');

describe('A disk that fills', () => {
  it('passes support/fault-disk-cases.js, in user and mount namespaces where it can mount small disks', function () {
    this.timeout(300_000);
    const mocha = [require.resolve('mocha/bin/mocha.js'), join(__dirname, 'support', 'fault-disk-cases.js')];
    const { status, error } = spawnSync(
      'unshare',
      ['--map-root-user', '--mount', process.execPath, ...mocha],
      {
        cwd: join(__dirname, '..', '..'),
        stdio: 'inherit',
        timeout: 290_000,
      },
    );
    assert.equal(status, 0, error);
  });
});
