const assert = require('node:assert/strict');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { mock } = require('node:test');
const { Bursts } = require('../../src/editor/intercept/node/bursts/index.ts');
const { isOrdinaryName, mayBeSecret } = require('../../src/editor/intercept/node/file-names.ts');

describe("the calls that another extension's burst spares a look", () => {
  let base, bursts, fresh, kind, now;

  /** What the wrappers do for an unguarded extension that makes a folder and begins to fill it. */
  function fill(folder, files = 7) {
    bursts.noteOthers('mkdir', [folder], true);
    fs.mkdirSync(folder, { recursive: true });
    for (let count = 0; count < files; count++)
      bursts.noteOthers('open', [join(folder, `${count}.js`)], true);
  }
  const mayWrite = (...names) => bursts.newFiles.mayOpen([fresh, ...names].join('/')) === 'nothing';

  beforeEach(() => {
    now = 1_000_000;
    mock.method(Date, 'now', () => now);
    base = fs.mkdtempSync(join(tmpdir(), 'fb-bursts-'));
    fresh = join(base, 'new');
    kind = 'open';
    bursts = new Bursts({ isOrdinaryName, kindOf: () => kind }, (path) =>
      mayBeSecret(path, join(base, 'state')),
    );
  });

  afterEach(() => {
    mock.reset();
    fs.rmSync(base, { recursive: true });
  });

  describe('in a folder that it is filling', () => {
    it('begin after eight calls, and reach the folders made in it', () => {
      fill(fresh, 6);
      assert.equal(mayWrite('a.js'), false);
      bursts.noteOthers('copyFile', [join(base, 'a.js'), join(fresh, 'a.js')], true);
      assert.deepEqual([mayWrite('a.js'), mayWrite('lib', 'a.js')], [true, false]);
      assert.equal(bursts.spares('mkdir', join(fresh, 'lib')), true);
      assert.equal(mayWrite('lib', 'a.js'), true);
      assert.equal(bursts.spares('mkdir', fresh), true);
    });

    it('leave out sensitive names, secrets, temporary files and ways out', () => {
      fill(fresh);
      fs.symlinkSync(base, join(fresh, 'link'));
      for (const name of ['.github', 'link'])
        assert.equal(bursts.spares('mkdir', join(fresh, name)), false, name);
      for (const name of [
        'AGENTS.md',
        '.env',
        'id_rsa',
        'a.js.tmp',
        'a.svg.2487375642',
        '../../a.js',
        'link/a.js',
      ])
        assert.equal(mayWrite(name), false, name);
      const copies = (from) => bursts.spares('copyFile', join(base, from), join(fresh, 'a.txt'));
      assert.deepEqual([copies('a.txt'), copies('.env')], [true, false]);
    });

    it('lose no content, even of a file that the burst made', () => {
      fill(fresh);
      const spares = (name, ...files) => {
        assert.equal(bursts.spares('copyFile', __filename, join(fresh, files[0])), true);
        return bursts.spares(name, ...files.map((file) => join(fresh, file)));
      };
      fs.writeFileSync(join(fresh, 'mine.txt'), 'mine');
      assert.equal(spares('unlink', 'a.js'), false);
      assert.deepEqual(
        [spares('rename', 'a.js', 'b.js'), spares('rename', 'a.js', 'mine.txt')],
        [true, false],
      );
      assert.deepEqual(
        [spares('chmod', 'a.js'), bursts.spares('chmod', join(fresh, 'mine.txt'))],
        [true, false],
      );
      assert.equal(bursts.spares('copyFile', __filename, join(fresh, 'mine.txt')), false);
    });

    it('do not begin where a new file needs a verdict', () => {
      kind = 'guarded';
      fill(fresh);
      assert.equal(mayWrite('a.js'), false);
    });

    const ENDS = { 'it pauses': () => (now += 251), 'an agent is at work': () => bursts.noteAgent() };
    for (const [when, happen] of Object.entries(ENDS))
      it(`end when ${when}`, () => {
        fill(fresh);
        assert.equal(mayWrite('a.js'), true);
        happen();
        assert.equal(mayWrite('a.js'), false);
      });
  });

  describe('in a tree that it is removing', () => {
    const isStep = (name, ...names) => bursts.spares(name, Buffer.from([base, ...names].join('/')));

    it("are Node's own steps there, and no other call", () => {
      bursts.noteOthers('rmdir', [join(base, 'old')], false);
      assert.deepEqual(
        [isStep('unlink', 'old', 'a.js'), isStep('unlink', 'old', 'lib', 'a.js')],
        [true, false],
      );
      assert.deepEqual([isStep('rmdir', 'old', 'lib'), isStep('unlink', 'old', 'lib', 'a.js')], [true, true]);
      assert.deepEqual(
        [isStep('unlink', 'mine.txt'), isStep('unlink', 'old', '..', 'mine.txt')],
        [false, false],
      );
      assert.equal(bursts.spares('unlink', join(base, 'old', 'a.js')), false);
    });

    it('end with the removal, and do not begin while an agent is at work', () => {
      bursts.noteOthers('rmdir', [join(base, 'old')], false);
      now += 251;
      assert.equal(isStep('unlink', 'old', 'a.js'), false);
      bursts.noteAgent();
      bursts.noteOthers('rmdir', [join(base, 'old')], false);
      assert.equal(isStep('unlink', 'old', 'a.js'), false);
    });
  });
});
