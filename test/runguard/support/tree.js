const { createHash } = require('node:crypto');
const fs = require('node:fs');

/** Every name, type, mode, target and content below a folder, read with none of the product's code. Names are bytes, as Latin-1. */
function treeOf(root, isLeftOut = () => false) {
  const tree = {};
  const visit = (name) => {
    const path = Buffer.concat([Buffer.from(root), Buffer.from(name, 'latin1')]);
    const stats = fs.lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) tree[name] = `link ${fs.readlinkSync(path, 'latin1')}`;
    else if (stats.isFile())
      tree[name] = `file ${mode} ${createHash('sha1').update(fs.readFileSync(path)).digest('hex')}`;
    else {
      tree[name] = `folder ${mode}`;
      for (const child of fs.readdirSync(path, 'latin1'))
        if (!isLeftOut(`${name}/${child}`)) visit(`${name}/${child}`);
    }
  };
  visit('');
  return tree;
}

module.exports = { treeOf };
