// Compares what the text tables work out with what the real programs do, on harmless input.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { Options } = require('../../src/shell/options.ts');
const { FILTERS } = require('../../src/shell/programs/text/filters.ts');
const { PATH_PRINTERS } = require('../../src/shell/programs/text/paths.ts');
const { mayMatch } = require('../../src/shell/programs/text/patterns.ts');
const { PRINTERS } = require('../../src/shell/programs/text/printers.ts');
const { parseSed } = require('../../src/shell/programs/text/sed-script.ts');

const RUNS = 300;
const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(''));
const samples = (arbitrary) => fc.sample(arbitrary, { seed: 7, numRuns: RUNS });

function declaredOutput([name, ...args], text) {
  const entries = Object.entries({ ...PRINTERS, ...PATH_PRINTERS, ...FILTERS });
  const [, program] = entries.find(([names]) => names.split(' ').includes(name));
  let output;
  program({
    name,
    args,
    input: { from: 'local', text },
    options: (grammar) => new Options(args, grammar),
    prints: (printed) => (output = printed),
    succeeds() {},
    opaque() {},
  });
  return output;
}

describe('text tables beside the real programs', () => {
  let cwd;
  before(() => (cwd = fs.mkdtempSync(join(tmpdir(), 'fb-text-'))));
  after(() => fs.rmSync(cwd, { recursive: true }));
  const run = ([program, ...args], input = '') =>
    spawnSync(program, args, { cwd, input, encoding: 'utf8', env: { PATH: process.env.PATH, LC_ALL: 'C' } });
  const realOutput = (argv, input) => run(['bash', '--norc', '-c', '"$@"', 'bash', ...argv], input).stdout;

  it('declares the output of filters and path tools', () => {
    const cases = [
      [['head', '-2'], 'a\nb\nc'],
      [['head', '-n', '-1'], 'a\nb\nc\n'],
      [['head', '-c3'], 'abcdef'],
      [['tail', '-n', '+2'], 'a\nb\nc'],
      [['tail', '-n0'], 'a\n'],
      [['tail', '-1'], 'a\nb\n'],
      [['tr', 'a-zA-Z', 'n-za-mN-ZA-M'], 'Hello'],
      [['tr', 'abc', 'x'], 'aabbcd'],
      [['tr', '-d', '\\n-'], 'a-b\nc\n'],
      [['tr', '[:upper:]', '[:lower:]'], 'AbC'],
      [['base64', '--decode'], 'aMOpbGxv\nCg==\n'],
      [['base32', '-d'], 'NBSWY3DPBI======\n'],
      [['seq', '10', '-3', '1']],
      [['seq', '0']],
      [['dirname', 'a//b//', '/', '/a', 'a', '', 'ab/b']],
      [['basename', 'a/b.txt/', '.txt']],
      [['basename', '-s', '.c', '.c', '/', 'x/y.c']],
    ];
    for (const [argv, input] of cases)
      assert.equal(declaredOutput(argv, input), realOutput(argv, input), argv.join(' '));
  });

  it('declares only what echo and printf really print', () => {
    const word = joined(
      [
        ...'aé\\1" ',
        '\\n',
        '\\101',
        '\\0101',
        '\\x41',
        '\\u0041',
        '\\c',
        '%s',
        '%b',
        '%3s',
        '%-3.1s',
        '%02d',
        '%c',
        '%%',
      ],
      4,
    );
    const start = fc.constantFrom(['echo'], ['echo', '-e'], ['echo', '-nE'], ['printf'], ['printf', '--']);
    let declared = 0;
    for (const parts of samples(fc.tuple(start, fc.array(word, { minLength: 1, maxLength: 3 })))) {
      const argv = parts.flat();
      const output = declaredOutput(argv);
      if (output === undefined) continue;
      declared++;
      assert.equal(output, realOutput(argv), JSON.stringify(argv));
    }
    assert.ok(declared > RUNS / 3);
  });

  it('never rules out a match that grep finds', () => {
    const text = 'KEY=a+b(1)\n^b$ a{2}|*\n';
    const pattern = joined(
      [
        ...'abK.*+?^$|(){',
        '\\(',
        '\\)',
        '\\|',
        '\\+',
        '\\?',
        '\\<',
        '\\>',
        '\\w',
        '{2}',
        '\\{,2\\}',
        '[^a]',
        '[]a]',
        '[[:digit:]]',
      ],
      5,
    );
    const flags = { basic: '-G', extended: '-E', fixed: '-F', perl: '-P' };
    let ruledOut = 0;
    for (const [syntax, source] of samples(fc.tuple(fc.constantFrom(...Object.keys(flags)), pattern))) {
      if (mayMatch({ patterns: [source], syntax, foldsCase: false }, text)) continue;
      ruledOut++;
      assert.notEqual(run(['grep', flags[syntax], '-e', source], text).status, 0, `${syntax} ${source}`);
    }
    assert.ok(ruledOut > RUNS / 4);
  });

  it("finds a file or a command in a script wherever GNU sed's sandbox does", () => {
    const script = joined(
      [
        ...';\n\\ {}#1ep',
        'a',
        'a\\',
        'c\\\n',
        'w x',
        'r x',
        's/a/b/',
        's/[/]/',
        's,a,',
        '/',
        ',',
        '/a/',
        ':x',
        'y/a/b/',
      ],
      6,
    );
    let plain = 0;
    for (const text of samples(script)) {
      const { reads, writes, launches, complete } = parseSed(text);
      if (!complete || reads.length + writes.length + launches.length > 0) continue;
      plain++;
      assert.doesNotMatch(
        run(['sed', '--sandbox', '-n', '-e', text]).stderr,
        /sandbox/,
        JSON.stringify(text),
      );
    }
    assert.ok(plain > RUNS / 10);
  });
});
