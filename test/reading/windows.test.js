const assert = require('node:assert/strict');
const { ReadingProject } = require('../support/reading');

/** `reads` maps a line that passes to the files it reads. */
const LINES = {
  powershell: {
    reads: {
      'Get-ChildItem': [],
      'gci -Recurse -Filter *.js src | Sort-Object Length -Descending | select -First 5 Name, Length': [],
      'dir C:\\Projects -Force | Format-Table -AutoSize': [],
      'Test-Path .env': [],
      'pwd; git status -sb': [],
      'git --no-pager log --oneline -n 5 -- src': [],
      'git diff --stat HEAD~1': [],
      "echo 'Remove-Item $HOME; rm -rf /'": [],
      'Get-Content src\\app.js': ['src/app.js'],
      'GET-CONTENT -tail 3 -Path ".\\docs\\guide.md" | Measure-Object -Line': ['docs/guide.md'],
      "Select-String '^a(p+)$' src/app.js -Context 1,2": ['src/app.js'],
      'sls src/util.js -Pattern .env': ['src/util.js'],
      'cat src/app.js | sls app': ['src/app.js'],
      'cd src; type app.js': ['app.js', 'src/app.js'],
    },
    secret: [
      'Get-Content .env',
      'sls KEY .\\.env',
      'sls .env -Pattern KEY',
      'cd src; gc ..\\.env',
      'cd ..; gc .ssh\\config',
    ],
    review: [
      ...[
        'Remove-Item src -Recurse',
        'rm src/app.js',
        'npm test',
        'ls; del a',
        'ls && del a',
        'ls\ndel a',
        'ls\rdel a',
      ],
      ...[
        'ls > a.txt',
        'ls 2>&1',
        'ls | Out-File a',
        'ls | tee a',
        'ls -OutVariable x',
        'ls &',
        'ls |',
        '& ls',
        "'ls'",
      ],
      ...[
        'ls | where { $_.Length }',
        'ls | % Delete',
        'ls | sort { del a }',
        'ls | sort -o a',
        'ls | sort .env',
      ],
      ...[
        'echo (del a)',
        'echo "$(del a)"',
        'echo $env:KEY',
        'echo @args',
        'gc .e`nv',
        "gc .e'n'v",
        'git log --% a',
      ],
      ...[
        "echo 'a\u2019; del a; \u2018b'",
        'gc \u2013Path .env',
        'gc -Path:.env',
        'gc -Pa .env',
        'gc a -Wait',
      ],
      ...[
        'ls env:',
        'ls src,env:',
        'gc Env:\\KEY',
        'cd HKLM:\\',
        'gc FileSystem::.env',
        'gc a:stream',
        'gc C:.env',
      ],
      ...['ls \\\\host.test\\share', 'gc //host.test/share/a', 'gc *', 'gc .en?', "gc '.en[v]'", 'gc a,.env'],
      ...['gc .env.', "gc '.env '", 'gc ENV~1', 'gc ~\\.ssh\\config', 'gc CON', 'cd; gc a', "cd '-'; gc a"],
      ...[
        'ls -Recurse | sls KEY',
        'ls | select -First 9 | sls KEY',
        'ls | gc',
        'echo .env | gc',
        'sls KEY *',
      ],
      ...[
        'git diff',
        'git diff -- --stat',
        'git log -p',
        'git log --output=a',
        "git log '--output=a'",
        'git status -v',
      ],
      ...['git -c core.pager=x log', 'git reset --hard', `git log 'a" --output=b "'`, 'constructor'],
    ],
  },
  cmd: {
    reads: {
      dir: [],
      'DIR /s/b /a:-d src\\*.js | findstr /i app': [],
      'where node && echo found': [],
      'cd & git status --porcelain': [],
      'git log -3 --stat': [],
      'type src\\app.js "docs\\guide.md"': ['docs/guide.md', 'src/app.js'],
      'findstr /n .env src\\app.js': ['src/app.js'],
      'findstr /i /c:"two words" src\\util.js': ['src/util.js'],
      'cd /d src && type app.js': ['app.js', 'src/app.js'],
    },
    secret: ['type .env', 'findstr KEY .env', 'findstr /c:KEY .env', 'cd src & type ..\\.env'],
    review: [
      ...[
        'del a',
        'rd /s /q src',
        'dir & del a',
        "echo 'a & del b'",
        'dir || del a',
        'dir\r\ndel a',
        '(dir)',
        'ls',
      ],
      ...[
        'echo a > b',
        'echo a>b',
        'findstr a < .env',
        'echo %KEY%',
        'echo "%KEY%"',
        'echo !KEY!',
        'type .e^nv',
      ],
      ...[
        'type *',
        'type a,.env',
        'type a;.env',
        'type a=.env',
        'type .e"n"v',
        'type .env.',
        'type .env::$DATA',
      ],
      ...[
        'dir \\\\host.test\\share',
        'cd \\\\host.test\\share',
        'where /r \\\\host.test\\share a',
        'echo del a | cmd',
      ],
      ...[
        'findstr /s KEY a',
        'findstr -s KEY a',
        'findstr "/s" KEY a',
        'findstr /f:list KEY',
        'findstr /g:.env a',
      ],
      ...['findstr KEY *.*', 'git log "a\\" " --output=b"', 'git clean -fd'],
    ],
  },
};

for (const [shell, { reads, secret, review }] of Object.entries(LINES)) {
  describe(`a ${shell} line`, () => {
    let project;
    before(() => (project = new ReadingProject()));
    after(() => project.dispose());

    for (const [line, files] of Object.entries(reads)) {
      it(`passes: ${line}`, async () => {
        const { verdict, reason, effects } = await project.check(line, { shell });
        assert.equal(verdict, 'ALLOW', reason);
        assert.deepEqual(
          effects.map(({ operation, path }) => `${operation} ${path}`).sort(),
          files.map((file) => `read ${project.path(file)}`),
        );
      });
    }

    for (const [rule, lines] of Object.entries({ 'matrix.read.protected': secret, 'needs-review': review })) {
      for (const line of lines) {
        it(`waits, by ${rule}: ${JSON.stringify(line)}`, async () => {
          const result = await project.check(line, { shell });
          assert.deepEqual([result.verdict, result.rule], ['QUARANTINE', rule], result.reason);
        });
      }
    }
  });
}
