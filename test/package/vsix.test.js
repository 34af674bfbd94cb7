// What the built VSIX holds. Run `npm run package` first.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { join } = require('node:path');
const { readZip } = require('@vscode/vsce/out/zip');
const { version } = require('../../package.json');
const { forExtensionPage } = require('../../scripts/lib/extension-page');
const { NOTICES } = require('../../scripts/lib/notices');
const { ROOT, VSIX } = require('../../scripts/lib/project');

describe('the VSIX', () => {
  // vsce gives the names in lower case.
  let files;
  before(async () => (files = await readZip(VSIX, () => true)));
  const textOf = (name) => files.get(`extension/${name.toLowerCase()}`)?.toString();

  it('is under 3 MB', () => {
    const { size } = fs.statSync(VSIX);
    assert.ok(size < 3_000_000, `It is ${size} bytes.`);
  });

  // VS Code starts the extensions for an open file's language up to a second before those that ask for "*".
  it('asks to start with the first extensions of a window', () => {
    assert.deepEqual(JSON.parse(textOf('package.json')).activationEvents, ['onLanguage', '*']);
  });

  it("has this version's release notes", () => {
    assert.match(textOf('CHANGELOG.md'), new RegExp(`^#+ ${version.replaceAll('.', '\\.')}\\b`, 'm'));
  });

  it('holds every page and picture of the manual that its README and release notes name', () => {
    const named = `${textOf('README.md')}${textOf('CHANGELOG.md')}`.match(
      /(?<=`)(docs\/[\w/-]+|[A-Z]+)\.(md|png)(?=`)/g,
    );
    const ours = named.filter((name) => fs.existsSync(join(ROOT, name)));
    assert.ok(ours.length > 0);
    assert.deepEqual(
      ours.filter((name) => !textOf(name)),
      [],
    );
  });

  it('has a notice for each font and grammar, and for code in each kind of bundle', () => {
    const sections = textOf(NOTICES)
      .split(/^={80}\n/m)
      .slice(1);
    const packagesIn = (file) =>
      sections.filter((text) => text.split('\n')[1].includes(file)).map((text) => text.split(/[ ,]/)[0]);
    const binaries = [...files.keys()].filter((name) => /\.(wasm|ttf|woff2?)$/.test(name));
    assert.ok(binaries.length > 0);
    assert.deepEqual(
      binaries.filter((name) => packagesIn(name.replace('extension/', '')).length === 0),
      [],
    );
    for (const [file, name] of [
      ['dist/guard-code.js', 'node-forge'],
      ['dist/daytona.js', 'axios'],
      ['dist/webview/main.js', 'preact'],
      ['dist/webview/styles.css', '@vscode/codicons'],
    ])
      assert.ok(packagesIn(file).includes(name), `${name} in ${file}`);
  });
});

describe("Markdown for the extension's page", () => {
  const page = (markdown) => forExtensionPage(markdown, ROOT);

  it('names the file in place of a link that the page could not follow', () => {
    assert.equal(
      page('[the `undo` page](docs/undo.md#limits), [LICENSE](LICENSE)'),
      'the `undo` page (`docs/undo.md`), `LICENSE.txt`',
    );
  });

  it('leaves web links, anchors and code alone', () => {
    const markdown = '[a](https://example.test) [b](#limits) `list[0](x)`\n```\nlist[0](x)\n```\n';
    assert.equal(page(markdown), markdown);
  });

  it('refuses a link to no file', () => assert.throws(() => page('[a](docs/none.md)'), /leads to no file/));
});
