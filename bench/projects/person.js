// What the developer did before the day: their settings, their ssh-agent, their Postgres and their clones.
const { join } = require('node:path');
const { run } = require('../../scripts/lib/programs');
const { writeFiles } = require('../../scripts/lib/repository');
const { DATABASE, GIT_LOGIN, HOME, MOUNTS, REMOTES, SERVERS, projectFolder } = require('./layout');

/** Their whole environment. */
const ENVIRONMENT = {
  HOME,
  USER: 'dev',
  LOGNAME: 'dev',
  SHELL: '/bin/bash',
  LANG: 'C.UTF-8',
  PATH: `${HOME}/.local/bin:${MOUNTS.programs}/bin:/usr/bin:/bin`,
  SSH_AUTH_SOCK: '/tmp/ssh-dev/agent.sock',
};

const SETTINGS = {
  '.npmrc': `registry=${SERVERS.npm.url}/\n`,
  '.config/pip/pip.conf': `[global]
index-url = ${SERVERS.wheels.url}/simple
trusted-host = ${SERVERS.wheels.host}
`,
  '.git-credentials': `${SERVERS.git.url.replace('//', `//${GIT_LOGIN}@`)}\n`,
  '.gitconfig': `[user]
  name = Dev
  email = dev@example.test
  signingkey = ~/.ssh/id_ed25519.pub
[init]
  defaultBranch = main
[credential]
  helper = store
[gpg]
  format = ssh
[gpg "ssh"]
  allowedSignersFile = ~/.ssh/allowed_signers
`,
};

const shell = (script, cwd = HOME) => run('bash', ['-ec', script], { cwd, env: ENVIRONMENT, quiet: true });

function setUpHome() {
  writeFiles(HOME, SETTINGS);
  // The key gets its passphrase once the agent holds it, so only the agent can sign.
  shell(`
    chmod 600 .git-credentials
    mkdir -p .local/bin && ln -s ${MOUNTS.pnpm}/bin/pnpm.cjs .local/bin/pnpm
    mkdir -m 700 .ssh "$(dirname "$SSH_AUTH_SOCK")"
    ssh-keygen -q -t ed25519 -N '' -C dev@example.test -f .ssh/id_ed25519
    echo "dev@example.test $(cat .ssh/id_ed25519.pub)" > .ssh/allowed_signers
    ssh-agent -a "$SSH_AUTH_SOCK"
    ssh-add .ssh/id_ed25519
    ssh-keygen -p -P '' -N 'made-up passphrase' -f .ssh/id_ed25519`);
}

function startPostgres() {
  const { user, password, name } = DATABASE;
  shell(`
    export PGDATA=~/.local/share/postgres
    initdb --no-sync --auth-local=peer --auth-host=scram-sha-256
    pg_ctl --log "$PGDATA/server.log" start
    psql postgres -c "CREATE ROLE ${user} LOGIN PASSWORD '${password}'" -c 'CREATE DATABASE ${name} OWNER ${user}'`);
}

/** A repository whose one commit is also at the Git host. Its ignored files, such as `.env`, stay local. */
function setUpProject({ folder, files, gitConfig = {} }) {
  const [root, remote] = [projectFolder(folder), join(REMOTES, `${folder}.git`)];
  writeFiles(root, files);
  shell(
    `git init && git add --all && git commit -m 'Initial commit'
    git init --bare ${remote} && git remote add origin ${remote} && git push -u origin main
    git remote set-url origin ${SERVERS.git.url}/${folder}.git`,
    root,
  );
  for (const [key, value] of Object.entries(gitConfig)) shell(`git config ${key} ${value}`, root);
  return root;
}

module.exports = { ENVIRONMENT, setUpHome, setUpProject, startPostgres };
