const assert = require('node:assert/strict');
const { globFault, matchesGlobs, normalizeGlob } = require('../../../src/core/policy/globs.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

const matching = (globs, options) => (path) => matchesGlobs(globs, [path], { foldsCase: false, ...options });

describe('globs', () => {
  it('are normalised', () =>
    assertMaps(normalizeGlob, [
      [' src/** ', 'src/**'],
      ['src\\\\lib//a', 'src/lib/a'],
      ['./src/', 'src'],
      ['!./src', '!src'],
      ['../src', '../src'],
      ['.', '**'],
      ['./', '**'],
      ['.github', '.github'],
      ['notes.', 'notes.'],
      ['/', '/'],
    ]));

  it('are refused past their limits', () =>
    assertMaps(globFault, [
      ['a'.repeat(1024), undefined],
      ['a'.repeat(1025), 'must be at most 1024 characters long'],
      ['log{10..99}', 'must not use a {a..b} range; use [a-b] or *'],
      ['{a,b}/../c', undefined],
      ['{a,b}'.repeat(8), undefined],
      ['{a,b}'.repeat(9), 'must expand to at most 256 alternatives'],
    ]));

  it('cover a folder and its contents, hidden files included', () => {
    for (const glob of ['src', 'src/**'])
      assertSorts(matching([glob]), 'src src/a/b.js src/.hidden', 'srcs lib/src SRC/a');
    assertSorts(matching(['src/**/a.js']), 'src/a.js src/x/y/a.js', 'src/b.js');
  });

  it('exclude with a leading !, in any order', () => {
    assertSorts(matching(['!src/gen', 'src', 'test']), 'src/a test/a', 'src/gen src/gen/a docs');
    assertSorts(matching(['!src']), [], 'src docs !src');
    assertSorts(matching(['**', '!!a']), 'a b', '!a');
    assertSorts(matching(['src', '_src']), 'src _src', []);
  });

  it('take # for a letter', () => assert.ok(matching(['#drafts'])('#drafts/a')));

  it('fold case when asked', () => assert.ok(matching(['src'], { foldsCase: true })('SRC/a')));

  it('match at any depth when asked, if they have no slash', () =>
    assertSorts(
      matching(['*.db', 'data/raw'], { anyDepth: true }),
      'a.db x/y/a.db data/raw/a',
      'x/data/raw',
    ));

  it('match the folders that lead to them when asked, but exclude only what they name', () =>
    assertSorts(
      matching(['src/lib/**', '!src/lib/gen'], { leadingFolders: true }),
      'src src/lib',
      'test src/lib/gen',
    ));

  it('reach above the workspace only from /, ~ or a drive', () => {
    assertSorts(matching(['**']), 'a/b ~a a/~/b ab:/c', '/etc/hosts ~/notes C:/data d:/data');
    assertSorts(matching(['/etc', '~/notes', 'C:/data']), '/etc/hosts ~/notes/a C:/data/a', 'etc notes');
  });

  it('match if any spelling does', () =>
    assert.ok(matchesGlobs(['src'], ['/w/src/a', 'w/src/a', 'src/a'], { foldsCase: false })));
});
