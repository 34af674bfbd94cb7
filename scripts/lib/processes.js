const { execFileSync, spawnSync } = require('node:child_process');
const { constants } = require('node:os');

const WINDOWS = process.platform === 'win32';

function listProcesses() {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)].map(([, pid, parent, line]) => ({
    pid: Number(pid),
    parent: Number(parent),
    line,
  }));
}

function kill(pid, signal = 'SIGKILL') {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** Ends a child that was spawned `detached`, with its descendants: terminals leave its process group. */
function endTree(child) {
  if (child.pid === undefined) return;
  if (WINDOWS) return void spawnSync('taskkill', ['/pid', String(child.pid), '/t', '/f']);
  const running = child.exitCode === null && child.signalCode === null;
  const tree = new Set(running ? [child.pid] : []);
  const all = listProcesses();
  for (const pid of tree) for (const other of all) if (other.parent === pid) tree.add(other.pid);
  kill(-child.pid);
  for (const pid of tree) kill(pid);
}

/** Ends the processes whose command line `matches`. Windows has no `ps`, so there they are left running. */
function endMatching(matches, signal) {
  if (WINDOWS) return;
  for (const { pid, line } of listProcesses()) if (matches(line)) kill(pid, signal);
}

/** Ends the guards of one state folder, which otherwise outlive their editor until they are idle. */
const endGuards = (stateHome) =>
  endMatching((line) => line.includes('guard.js ') && line.endsWith(` ${stateHome}`));

const cleanups = new Set();
let watching = false;

/** Runs `cleanup` once: when the returned function is called, or else when this process ends, newest first. */
function onExit(cleanup) {
  if (!watching) {
    watching = true;
    process.on('exit', () => [...cleanups].reverse().forEach((pending) => pending()));
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
  const once = () => void (cleanups.delete(once) && cleanup());
  cleanups.add(once);
  return once;
}

module.exports = { endGuards, endMatching, endTree, onExit };
