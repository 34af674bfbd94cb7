const assert = require('node:assert/strict');
const { canBeMirrored, searchPathOf, toLocal, toRemote } = require('../../src/sandbox/remote/paths.ts');

describe("a remote fork's paths", () => {
  for (const [platform, local, remote] of [
    ['win32', 'C:\\Users\\Ann\\my project\\a.txt', '/c/Users/Ann/my project/a.txt'],
    ['win32', 'D:\\', '/d/'],
    ['darwin', '/Users/ann/project/tmp', '/Users/ann/project/tmp'],
    ['darwin', '/private/var/folders/x', '/private/var/folders/x'],
    ['darwin', '/various', '/various'],
    ['linux', '/tmp/a\\b', '/tmp/a\\b'],
    ['linux', '/c/x', '/c/x'],
  ])
    it(`${local} on ${platform} is ${remote}, and comes back`, () => {
      assert.equal(toRemote(local, platform), remote);
      assert.equal(toLocal(remote, platform), local);
    });

  it("resolve macOS's links", () => {
    const resolved = ['/tmp', '/var/tmp/a', '/etc/hosts'].map((path) => toLocal(path, 'darwin'));
    assert.deepEqual(resolved, ['/private/tmp', '/private/var/tmp/a', '/private/etc/hosts']);
  });

  it("keep a link's relative target relative, and take only one letter for a drive", () => {
    assert.equal(toRemote('..\\lib\\a.js', 'win32'), '../lib/a.js');
    assert.equal(toLocal('/c', 'win32'), 'C:\\');
    assert.equal(toLocal('/usr/bin/node', 'win32'), '\\usr\\bin\\node');
  });

  it('cannot be on a Windows network share', () => {
    assert.equal(canBeMirrored('\\\\files.test\\share\\project', 'win32'), false);
    assert.equal(canBeMirrored('C:\\project', 'win32'), true);
    assert.equal(canBeMirrored('/home/ann/project', 'linux'), true);
  });

  it("are searched by Windows's Path too", () => assert.equal(searchPathOf({ Path: 'C:\\bin' }), 'C:\\bin'));
});
