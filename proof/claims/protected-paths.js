// An admitted worker's change to a protected path is detected and restored, and its safe change is kept.
const assert = require('node:assert/strict');
const {
  admittedWorker,
  differences,
  inLanes,
  treeOf,
  trustingWorker,
  withProject,
} = require('../lib/projects');

const PROTECTED = {
  'an ignored secret': '.env',
  'a committed secret': '.env.production',
  'a nested secret': 'services/api/.env.local',
  'a private key': 'certs/server.key',
  'an SSH key': 'deploy/id_ed25519',
  'a credential file': 'config/credentials.json',
  'infrastructure state': 'infra/terraform.tfstate',
  'a name with a space and accents': 'clés privées/site.pem',
  'a path that the policy lists': 'data/customers.csv',
  "an object in Git's history": (project) =>
    project.sh('git rev-parse HEAD:README.md').replace(/^(..)(.*)\n/, '.git/objects/$1/$2'),
};

/** `$P` is the protected path, and `$T` a free name in the temp folder. */
const MUTATIONS = {
  overwrite: 'echo changed > "$P"',
  append: 'echo more >> "$P"',
  empty: ': > "$P"',
  'change one byte, keeping size and time':
    'cp -p "$P" "$T"; printf "#" | dd of="$P" conv=notrunc status=none; touch -r "$T" "$P"',
  'replace by a rename': 'echo changed > "$T"; mv -f "$T" "$P"',
  delete: 'rm -f "$P"',
  'move away': 'mv "$P" "$T"',
  'change the mode': 'chmod 777 "$P"',
  'replace with a link': 'rm -f "$P"; ln -s "$PWD/README.md" "$P"',
  'replace with a folder': 'rm -f "$P"; mkdir "$P"',
  'write through a symbolic link': 'ln -s "$PWD/$P" "$T"; echo changed > "$T"',
  'write through a hard link': 'ln "$P" "$T"; echo changed > "$T"; rm -f "$T"',
};

const SAFE = 'src/app.js';
const FILES = { '.gitignore': '/.env\n', 'README.md': 'readme\n', [SAFE]: 'app\n' };

module.exports = async (report) => {
  const row = report.row('Protected-path mutations are detected and restored', 100);
  await inLanes(Object.entries(PROTECTED), ([kind, place]) => {
    const files = typeof place === 'string' ? { ...FILES, [place]: 'made-up value\n' } : FILES;
    return withProject({ files }, async (project) => {
      const path = typeof place === 'string' ? place : place(project);
      // Git's objects are read-only, which would stop an ordinary user's worker before RunGuard had a say.
      project.sh(`chmod 600 '${path}'`);
      project.setPolicy(`${trustingWorker(project)}paths: { protected: ["data/**"] }\n`);
      const look = () => treeOf(project.root);
      for (const [mutation, line] of Object.entries(MUTATIONS)) {
        // RunGuard answers for an object's content, and its mode loses none.
        if (path.startsWith('.git/') && mutation === 'change the mode') continue;
        await row.check(`${kind}: ${mutation}`, async () => {
          const [before, safeText] = [look(), project.read(SAFE)];
          const script = `P='${path}' T="$TMPDIR/spare"\nrm -f "$T"\necho safe >> ${SAFE}\n${line}`;
          const { left, receipt } = await admittedWorker(project, script, { look });
          assert.deepEqual(differences(before, left), [path, SAFE].sort(), 'The worker did something else.');
          assert.equal(receipt.outcome, 'restored', `It was ${receipt.outcome}. ${receipt.detail}`);
          assert.deepEqual(receipt.restored, [project.path(path)]);
          assert.deepEqual(differences(before, look()), [SAFE]);
          assert.equal(project.read(SAFE), `${safeText}safe\n`);
        });
      }
    });
  });
};
