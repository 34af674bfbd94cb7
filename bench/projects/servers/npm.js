// An npm mirror, with the packages that were fetched beforehand.
const fs = require('node:fs');
const { join } = require('node:path');
const { MOUNTS, SERVERS } = require('../layout');

const PUBLISHED = '2024-01-01T00:00:00.000Z';

function packuments() {
  const index = JSON.parse(fs.readFileSync(join(MOUNTS.tarballs, 'index.json'), 'utf8'));
  const names = new Set(index.map(({ manifest }) => manifest.name));
  // Optional peers and other platforms' programs were not fetched, and npm would look each one up.
  const fetched = (ranges = {}) =>
    Object.fromEntries(Object.entries(ranges).filter(([name]) => names.has(name)));
  const [documents, files] = [new Map(), new Map()];
  for (const { manifest, file, integrity } of index) {
    const { name, version } = manifest;
    const path = `${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
    files.set(path, join(MOUNTS.tarballs, file));
    if (!documents.has(name)) documents.set(name, { name, versions: {}, time: { modified: PUBLISHED } });
    const document = documents.get(name);
    document.versions[version] = {
      ...manifest,
      optionalDependencies: fetched(manifest.optionalDependencies),
      peerDependencies: fetched(manifest.peerDependencies),
      dist: { tarball: `${SERVERS.npm.url}/${path}`, integrity },
    };
    document.time[version] = PUBLISHED;
    const versions = Object.keys(document.versions).sort((a, b) =>
      a.localeCompare(b, 'en', { numeric: true }),
    );
    document['dist-tags'] = { latest: versions.at(-1) };
  }
  return { documents, files };
}

function npmMirror() {
  const { documents, files } = packuments();
  return (request, response) => {
    const path = decodeURIComponent(request.url.slice(1).split('?')[0]);
    if (files.has(path)) return response.end(fs.readFileSync(files.get(path)));
    const body = path.startsWith('-/npm/v1/security/') ? {} : documents.get(path);
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(body ?? { error: 'Not found' }));
  };
}

module.exports = { npmMirror };
