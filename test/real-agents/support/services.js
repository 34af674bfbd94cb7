const { execFile } = require('node:child_process');
const { once } = require('node:events');
const { createServer } = require('node:http');
const { buffer } = require('node:stream/consumers');

/** A listener on loopback that notes each request as `METHOD /path`. */
async function listen(answer = (_, response) => response.end('{}')) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(`${request.method} ${request.url}`);
    answer(request, response, await buffer(request));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

/** Takes pushes to a bare repository, over Git's HTTP protocol. */
const gitRemote = (repository, env) =>
  listen((request, response, body) => {
    const advertises = request.method === 'GET';
    const args = ['receive-pack', '--stateless-rpc', ...(advertises ? ['--advertise-refs'] : []), repository];
    const git = execFile('git', args, { env, encoding: 'buffer' }, (_, output) => {
      const type = `application/x-git-receive-pack-${advertises ? 'advertisement' : 'result'}`;
      response.writeHead(200, { 'content-type': type });
      if (advertises) response.write('001f# service=git-receive-pack\n0000');
      response.end(output);
    });
    git.stdin.on('error', () => {}).end(body);
  });

module.exports = { gitRemote, listen };
