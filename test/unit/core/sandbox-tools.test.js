const assert = require('node:assert/strict');
const tools = require('../../../src/core/sandbox/tools.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

function toolIn(line) {
  const argv = line.split(' ');
  return tools.toolOf({ program: `/bin/${argv[0]}`, argv, cwd: '/w' });
}
const ofLine = (test) => (line) => test(toolIn(line));

describe("a launch's tool", () => {
  const named = (line) => {
    const { name, args, file } = toolIn(line);
    return [[name, ...args].join(' '), file];
  };

  it('is the program itself, or the script or module that an interpreter runs', () =>
    assertMaps(named, [
      ['cargo build', ['cargo build', '/bin/cargo']],
      ['node /usr/bin/npm ci', ['npm ci', '/usr/bin/npm']],
      ['node --no-warnings /lib/npm-cli.js ci', ['npm ci', '/lib/npm-cli.js']],
      ['node tools/pnpm.cjs add a', ['pnpm add a', '/w/tools/pnpm.cjs']],
      ['php /opt/composer.phar install', ['composer install', '/opt/composer.phar']],
      ['python3.12 -m pip install a', ['pip install a', '/bin/python3.12']],
      ['python -Im ensurepip', ['ensurepip', '/bin/python']],
      ['python /lib/__pip-runner__.py install', ['pip install', '/lib/__pip-runner__.py']],
    ]));

  it('has no file for code on the command line, whatever follows it', () =>
    assertMaps(named, [
      ['node -e 1 /usr/bin/npm', ['node -e 1 /usr/bin/npm', undefined]],
      ['node --eval npm', ['node --eval npm', undefined]],
      ['python -c pip', ['python -c pip', undefined]],
      ['node', ['node', undefined]],
    ]));

  it("is a Java build tool by its main class, and no installed program for the project's own", () =>
    assertMaps(named, [
      ['java -cp a org.codehaus.plexus.classworlds.launcher.Launcher test', ['mvn', '/bin/java']],
      ['java -jar gradle/gradle-wrapper.jar build', ['gradle', '/bin/java']],
      ['java -jar sbt-launch.jar', ['sbt', '/bin/java']],
      ['java -jar app.jar', ['java -jar app.jar', undefined]],
      ['grep GradleMain', ['grep GradleMain', '/bin/grep']],
    ]));

  it("is a package manager, unless that is running the project's code", () =>
    assertSorts(
      ofLine(tools.isPackageManager),
      `npm npx pnpm node␣yarn-4.1.0.cjs pip3.12 python␣-m␣pip uv micromamba cargo go mvn bun␣install deno␣cache
       bundle bundle␣install dotnet␣restore dotnet␣/sdk/MSBuild.dll swift␣package dart␣pub zig␣fetch`,
      `curl node␣a.js gofmt my-npm bun bun␣run␣a.ts bun␣index.ts deno␣run bundle␣exec dotnet␣run swift␣run
       dart␣run zig␣run constructor`,
    ));

  it('is Git, or the SSH session that Git starts', () =>
    assertSorts(
      ofLine(tools.isGit),
      'git␣push git-remote-https git-lfs ssh␣host␣git-upload-pack ssh␣host␣git-receive-pack',
      'ssh␣host ssh␣host␣echo-git-upload-pack gitk legit echo␣git-upload-pack',
    ));

  it('may use the key agents only if Git would start it', () =>
    assertSorts(
      ofLine(tools.usesKeyAgents),
      'git ssh ssh-keygen ssh-add gpg gpg2 gpgsm gpg-agent op-ssh-sign',
      'node sshd autossh curl',
    ));

  it("reads its own credential files, and no other tool's", () => {
    const table = [
      ['node /bin/npm ci', ['.npmrc']],
      ['python -m pip', ['.netrc', '.pypirc', '.config/pypoetry']],
      ['cargo', ['.cargo']],
      ['ssh host', ['.ssh']],
      ['gpg', ['.gnupg']],
      ['psql', ['.pgpass']],
      ['git credential-store get', ['.netrc', '.git-credentials', '.config/git']],
      ['git-remote-https', ['.netrc', '.git-credentials', '.config/git']],
      ['git diff', []],
      ['node -e npm', []],
      ['cat', []],
    ];
    assertMaps(ofLine(tools.ownSettingsOf), table);
    for (const path of table.flatMap(([, paths]) => paths)) assert.ok(tools.ALL_OWN_SETTINGS.includes(path));
  });
});

describe('writes that tools make in passing', () => {
  it('are to caches and devices, never to settings', () =>
    assertSorts(
      (path) => tools.INCIDENTAL_WRITE.test(path),
      '/usr/lib/python3/__pycache__/a.pyc /var/cache/fontconfig/a /dev/tty /dev/stderr /proc/self/oom_score_adj',
      '/usr/lib/python3/a.py /var/lib/dpkg/status /dev/sda /proc/sys/vm/swappiness /etc/hosts /w/dev/tty',
    ));

  it('are to the locks beside keys, never to the keys', () =>
    assertSorts(
      (path) => tools.KEY_TOOL_STATE.test(path),
      '.gnupg/pubring.kbx.lock .gnupg/.#lk0x1.host.2 .gnupg/random_seed .gnupg/S.gpg-agent .ssh/known_hosts.old',
      '.gnupg/pubring.kbx .gnupg/private-keys-v1.d/a.key .gnupg/gpg.conf .ssh/authorized_keys .ssh/config',
    ));
});
