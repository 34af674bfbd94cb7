// A simple index (PEP 503) for pip.
const fs = require('node:fs');
const { join } = require('node:path');
const { MOUNTS } = require('../layout');

function wheelIndex() {
  const wheels = fs.readdirSync(MOUNTS.wheels).filter((file) => file.endsWith('.whl'));
  return (request, response) => {
    const [, area, name] = request.url.split('/');
    if (area === 'files' && wheels.includes(name))
      return response.end(fs.readFileSync(join(MOUNTS.wheels, name)));
    const matches = wheels.filter((file) => file.split('-')[0].replaceAll('_', '-') === name);
    response.writeHead(matches.length > 0 ? 200 : 404, { 'content-type': 'text/html' });
    response.end(`<!DOCTYPE html>${matches.map((file) => `<a href="/files/${file}">${file}</a>`).join('')}`);
  };
}

module.exports = { wheelIndex };
