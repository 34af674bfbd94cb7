// `npm start`: packages Firebreak and opens it in a real VS Code, in a private profile, on a sample repository.
const { spawn } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { installVsix, startCodeServer } = require('./lib/code-server');
const { desktopWithVsix, hasDisplay, openDesktop } = require('./lib/desktop');
const { endGuards, onExit } = require('./lib/processes');
const { createProfile } = require('./lib/profile');
const { findProgram, run } = require('./lib/programs');
const { CACHE, SetupError, VSIX, runMain } = require('./lib/project');
const { npmCommand, setUp } = require('./lib/setup');
const { ensureSample } = require('./sample');

const NEXT_STEP = 'In VS Code, press F1 and run "Firebreak: Run Demo". Ctrl-C here ends everything.';

function privateFolder(name) {
  const folder = path.join(CACHE, 'start', name);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return fs.realpathSync(folder);
}

async function startDesktop(sample, env) {
  const profile = createProfile(privateFolder('desktop'));
  const cli = desktopWithVsix(VSIX, { profile, env });
  if (!cli) return false;
  console.log(`\nOpening ${sample}\n${NEXT_STEP}`);
  await openDesktop(cli, sample, { profile, env });
  return true;
}

function openInBrowser(address) {
  const opener = findProgram(process.platform === 'darwin' ? 'open' : 'xdg-open');
  if (opener) spawn(opener, [address], { detached: true, stdio: 'ignore' }).unref();
}

async function startServer(sample, env) {
  const profile = createProfile(privateFolder('server'), { 'files.autoSave': 'off' });
  await installVsix(VSIX, { profile, env });
  const password = randomBytes(12).toString('hex');
  const server = await startCodeServer({ profile, env, password });
  const address = server.address({ folder: sample });
  console.log(`\nVS Code (code-server) is running, for this machine only.\n`);
  console.log(`  Address:  ${address}\n  Password: ${password}\n\n${NEXT_STEP}`);
  if (hasDisplay()) openInBrowser(address);
  await server.exited;
  throw new SetupError(`code-server stopped:\n${server.log()}`);
}

runMain(async () => {
  setUp(['git', 'procps']);
  console.log(`Packaging ${path.basename(VSIX)}`);
  run(...npmCommand('run', 'package'), { quiet: true });
  const sample = ensureSample();
  const stateHome = privateFolder('state');
  onExit(() => endGuards(stateHome));
  // npm's variables describe this project, and would mislead npm in the editor's terminals.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('npm_'));
  const env = { ...Object.fromEntries(inherited), FIREBREAK_HOME: stateHome };
  if (!(hasDisplay() && (await startDesktop(sample, env)))) await startServer(sample, env);
});
