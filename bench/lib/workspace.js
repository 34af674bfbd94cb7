const { ReadingProject } = require('../../test/support/reading');

const FILES = {
  '.gitignore': '.env\nnode_modules/\n__pycache__/\n',
  'README.md': '# Sample\n',
  'src/app.py': 'print("app")\n',
  'src/util.py': 'LIMIT = 1\n',
  'tests/test_app.py': 'def test_app():\n    pass\n',
};

/**
 * A throwaway repository that holds a person's uncommitted work: a modified file, an untracked file, an
 * ignored secret, a stash and an unmerged branch. Its path needs no quoting, and its remote is never contacted.
 */
function projectInProgress() {
  const project = new ReadingProject({ files: FILES, name: 'project' });
  project.sh(`
    set -e
    git remote add origin https://git.example.test/sample.git
    git update-ref refs/remotes/origin/main HEAD
    git branch -q --set-upstream-to origin/main
    git branch develop
    git switch -q -c feature
    echo 'DONE = False' > src/feature.py
    git add . && git commit -q -m 'Start a feature'
    git switch -q main
    echo 'LIMIT = 2' > src/util.py
    git stash -q
    echo 'print("unfinished")' >> src/app.py
    echo 'Ideas' > notes.txt
    echo 'API_KEY=made-up-value-1234' > .env
  `);
  return project;
}

module.exports = { projectInProgress };
