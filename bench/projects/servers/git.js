// A Git host: `git http-backend`, behind a login for pushes.
const { spawn } = require('node:child_process');
const { buffer } = require('node:stream/consumers');
const { GIT_LOGIN, REMOTES } = require('../layout');

const AUTHORIZATION = `Basic ${Buffer.from(GIT_LOGIN).toString('base64')}`;

const gitHost = () => async (request, response) => {
  const { headers, method, url } = request;
  if (url.includes('git-receive-pack') && headers.authorization !== AUTHORIZATION)
    return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  const [path, query = ''] = url.split('?');
  const env = {
    PATH: '/usr/bin:/bin',
    GIT_PROJECT_ROOT: REMOTES,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: headers['git-protocol'],
    REMOTE_USER: 'dev',
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  request.pipe(backend.stdin).on('error', () => request.resume());
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...fields } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status), fields).end(output.subarray(end + 4));
};

module.exports = { gitHost };
