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

/** The running descendants of a process. */
function descendantsOf(ancestor) {
  const all = listProcesses();
  const tree = [{ pid: ancestor }];
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree.slice(1);
}

/** Ends a child that was spawned `detached`, with its descendants: terminals leave its process group. */
function endTree(child) {
  if (child.pid === undefined) return;
  if (WINDOWS) return void spawnSync('taskkill', ['/pid', String(child.pid), '/t', '/f']);
  const running = child.exitCode === null && child.signalCode === null;
  const descendants = running ? descendantsOf(child.pid) : [];
  kill(-child.pid);
  for (const { pid } of descendants) kill(pid);
}

/** Ends the processes whose command line `matches`, and counts them. Windows has no `ps`, so there none is found. */
function endMatching(matches, signal) {
  const found = WINDOWS ? [] : listProcesses().filter(({ line }) => matches(line));
  for (const { pid } of found) kill(pid, signal);
  return found.length;
}

/**
 * Ends the guards whose workspace or state is in `folder`, and returns when they are gone. They are asked nothing, since
 * one may be frozen, or about to leave because its workspace has gone.
 */
function endGuards(folder) {
  const isInside = (line) => [' ', '/'].some((next) => `${line} `.includes(` ${folder}${next}`));
  while (endMatching((line) => line.includes('guard.js ') && isInside(line)) > 0);
}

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

module.exports = { descendantsOf, endGuards, endMatching, endTree, kill, onExit };
