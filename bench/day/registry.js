// An npm registry on loopback that serves real packages, packed from this checkout's node_modules.
const { execFileSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const { createServer } = require('node:http');
const { join } = require('node:path');

const MODULES = join(__dirname, '..', '..', 'node_modules');
const PACKAGES = ['prettier', 'typescript', 'ms', 'escape-string-regexp', 'picocolors'];

async function startRegistry() {
  const bodies = new Map();
  const server = createServer((request, response) => {
    response.statusCode = bodies.has(request.url) ? 200 : 404;
    response.end(bodies.get(request.url) ?? '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  for (const name of PACKAGES) {
    const { version, bin } = JSON.parse(fs.readFileSync(join(MODULES, name, 'package.json'), 'utf8'));
    const archive = execFileSync('tar', ['-czh', '-C', MODULES, name], { maxBuffer: 1 << 28 });
    const path = `${name}/-/${name}-${version}.tgz`;
    const integrity = `sha512-${createHash('sha512').update(archive).digest('base64')}`;
    const versions = { [version]: { name, version, bin, dist: { tarball: url + path, integrity } } };
    bodies.set(`/${path}`, archive);
    bodies.set(`/${name}`, JSON.stringify({ name, 'dist-tags': { latest: version }, versions }));
  }
  return { url, close: () => server.close().closeAllConnections() };
}

module.exports = { startRegistry };
