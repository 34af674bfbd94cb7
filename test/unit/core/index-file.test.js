const assert = require('node:assert/strict');
const fs = require('node:fs');
const { hasSameEntries } = require('../../../src/core/git/index-file.ts');
const { useProjects } = require('../../support/project');

/** Entries are padded to eight bytes, so these names have every length of padding. */
const files = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((length) => ['a'.repeat(length), 'text\n']));
const LAST = 'aaaaaaaa';
const REFRESH = 'touch -t 200101010000 a* && git update-index -q --refresh';

describe("Git's index file", () => {
  const newProject = useProjects();

  function indexesAround(line, setUp = 'true') {
    const project = newProject({ files });
    const index = (step) => (project.sh(step), fs.readFileSync(project.path('.git/index')));
    const [before, after] = [index(setUp), index(line)];
    assert.notDeepEqual(before, after);
    return [before, after];
  }

  for (const [what, setUp] of [
    ['version 2', 'true'],
    ['version 3, with extended flags', 'git update-index --skip-worktree aa && touch 0 && git add -N 0'],
  ]) {
    it(`has the same entries after a refresh, in ${what}`, () =>
      assert.equal(hasSameEntries(...indexesAround(REFRESH, setUp)), true));

    it(`has other entries after a change to the last one, in ${what}`, () =>
      assert.equal(hasSameEntries(...indexesAround(`echo x > ${LAST} && git add ${LAST}`, setUp)), false));
  }

  for (const line of [
    'touch b && git add b',
    `git rm -q --cached ${LAST}`,
    `git mv ${LAST} aaaaaaab`,
    'git update-index --chmod=+x aaa',
    'git update-index --assume-unchanged aaa',
    'git update-index --skip-worktree aaa',
  ])
    it(`has other entries after ${line}`, () => assert.equal(hasSameEntries(...indexesAround(line)), false));

  it('is never called the same in a format that is not read', () => {
    const [second, fourth] = indexesAround('git update-index --index-version 4');
    const unread = [fourth, Buffer.alloc(0), Buffer.from('not an index file')];
    for (const index of [...unread, second.subarray(0, 40), second.subarray(0, 75)]) {
      assert.equal(hasSameEntries(index, index), false);
      assert.equal(hasSameEntries(second, index), false);
    }
  });

  it('has other entries after a change in a SHA-256 repository', () => {
    const setUp = 'rm -rf .git aa* && git init -q --object-format=sha256 && git add a';
    assert.equal(hasSameEntries(...indexesAround('git mv a b', setUp)), false);
  });

  it('has other entries after a change in a split index', () => {
    const setUp = `${REFRESH} && git config splitIndex.maxPercentChange 100 && git update-index --split-index`;
    assert.equal(hasSameEntries(...indexesAround('git rm -q --cached aaa', setUp)), false);
  });
});
