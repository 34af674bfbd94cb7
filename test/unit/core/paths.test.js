const assert = require('node:assert/strict');
const { ancestry, below, innermost, isInside, labelOf } = require('../../../src/core/paths.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

describe('paths', () => {
  it('lie inside a folder only at a separator', () => {
    assertSorts((path) => isInside(path, '/a/b'), '/a/b /a/b/c /a/b/c/d', '/a /a/bc /a/c /x/y/z');
    assert.ok(isInside('/a', '/'));
  });

  it('have a part below a folder', () =>
    assertMaps(below, [
      ['/a/b/c', '/a', 'b/c'],
      ['/a/b', '/', 'a/b'],
      ['/a', '/a', ''],
    ]));

  it('belong to the innermost folder, in any order', () =>
    assertMaps(innermost, [
      ['/a/b/c', ['/a', '/a/b', '/a/b/cd'], '/a/b'],
      ['/a/b/c', ['/a/b', '/a'], '/a/b'],
      ['/x', ['/', '/a'], '/'],
      ['/x', ['/a'], undefined],
    ]));

  it('have ancestors up to the root', () => {
    const [own, parent, root, beyond] = ancestry('/a/b');
    assert.deepEqual([own, parent, root, beyond], ['/a/b', '/a', '/', undefined]);
  });

  it('are labelled as a person would write them', () =>
    assertMaps(
      (path) => labelOf(path, { roots: ['/home/u/app', '/srv/api'], home: '/home/u' }),
      [
        ['/home/u/app/src/a.js', 'src/a.js'],
        ['/srv/api/main.go', 'api/main.go'],
        ['/home/u/app', '/home/u/app'],
        ['/home/u/notes.txt', '~/notes.txt'],
        ['/home/u', '~'],
        ['/etc/hosts', '/etc/hosts'],
      ],
    ));
});
