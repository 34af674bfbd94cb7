const { execFile, spawn } = require('node:child_process');
const path = require('node:path');
const { promisify } = require('node:util');
const { ensureCodeServer } = require('./install-code-server');
const { endTree, onExit } = require('./processes');
const { SetupError } = require('./project');
const { writeFiles } = require('./repository');

const START_TIMEOUT_MS = 120_000;

/** These would override the address and password, or hand the folder to another running editor. */
const OVERRIDES = /^(PORT|PASSWORD|HASHED_PASSWORD|CODE_SERVER_.*|VSCODE_.*)$/;

async function invocation(profile, env, args) {
  const [program, ...entry] = await ensureCodeServer();
  const kept = Object.entries(env).filter(([name]) => !OVERRIDES.test(name));
  return [
    program,
    [...entry, '--config', path.join(profile.folder, 'code-server.yaml'), ...profile.args, ...args],
    // An empty gallery keeps it from looking up a marketplace.
    { cwd: profile.folder, env: { ...Object.fromEntries(kept), EXTENSIONS_GALLERY: '{}' } },
  ];
}

async function installVsix(vsix, { profile, env }) {
  await promisify(execFile)(...(await invocation(profile, env, ['--install-extension', vsix, '--force'])));
}

/**
 * Starts code-server on a free loopback port. `password` is a string, or `false` in tests.
 * With `trust: false` folders open in Restricted Mode.
 */
async function startCodeServer({ profile, env, password, trust = true }) {
  const auth = password === false ? { auth: 'none' } : { auth: 'password', password };
  writeFiles(profile.folder, { 'code-server.yaml': JSON.stringify(auth) });
  const [program, args, options] = await invocation(profile, env, [
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
    ...(trust ? ['--disable-workspace-trust'] : []),
  ]);
  const child = spawn(program, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const stop = onExit(() => endTree(child));
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  let log = '';
  let timer;
  const origin = await Promise.race([
    exited.then(() => undefined),
    new Promise((resolve) => {
      timer = setTimeout(resolve, START_TIMEOUT_MS);
      for (const stream of [child.stdout, child.stderr])
        stream.on('data', (chunk) => {
          log = (log + chunk).slice(-20_000);
          const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(log);
          if (address) resolve(address[1]);
        });
    }),
  ]);
  clearTimeout(timer);
  if (!origin) {
    stop();
    throw new SetupError(`code-server did not start:\n${log}`);
  }
  const address = (query) =>
    `${origin}/?${Object.entries(query)
      .map(([name, value]) => `${name}=${encodeURIComponent(value).replaceAll('%2F', '/')}`)
      .join('&')}`;
  return { address, exited, log: () => log, origin, pid: child.pid, stop };
}

module.exports = { installVsix, startCodeServer };
