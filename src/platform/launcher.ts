import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from './errors';
import { privateFolder, writeAtomically } from './private-files';
import { quote } from './shell-quote';

const WINDOWS = process.platform === 'win32';

export const launcherPath = (stateHome: string): string =>
  join(stateHome, 'bin', WINDOWS ? 'firebreak.cmd' : 'firebreak');

/** Writes the `firebreak` command, which needs no Node but the one running now, and gives its path. */
export function installLauncher(stateHome: string, dist: string): string {
  const folder = privateFolder(join(privateFolder(stateHome), 'bin'));
  const cli = join(dist, 'cli.js');
  install(join(folder, 'firebreak'), shellScript(stateHome, cli));
  if (WINDOWS) install(join(folder, 'firebreak.cmd'), batchFile(stateHome, cli));
  return launcherPath(stateHome);
}

/** The environment of whatever ran the launcher, without the launcher's own changes for Node. */
export function callerEnvironment(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const { FIREBREAK_NODE_OPTIONS: options, ...rest } = env;
  const own = { ...rest, ELECTRON_RUN_AS_NODE: undefined, NODE_OPTIONS: options || undefined };
  return Object.fromEntries(
    Object.entries(own).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

function install(path: string, script: string): void {
  if (ifPresent(() => readFileSync(path, 'utf8')) !== script) writeAtomically(path, script, 0o700);
}

// Both scripts set NODE_OPTIONS aside: it could load the caller's code into Firebreak.
const shellScript = (stateHome: string, cli: string): string =>
  [
    '#!/bin/sh',
    'export FIREBREAK_NODE_OPTIONS="$NODE_OPTIONS"',
    `export NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 FIREBREAK_HOME=${quote(stateHome)}`,
    `exec ${quote(process.execPath)} ${quote(cli)} "$@"`,
    '',
  ].join('\n');

function batchFile(stateHome: string, cli: string): string {
  const literal = (text: string) => text.replaceAll('%', '%%');
  return [
    '@echo off',
    'setlocal DisableDelayedExpansion',
    'set "FIREBREAK_NODE_OPTIONS=%NODE_OPTIONS%"',
    'set "NODE_OPTIONS="',
    'set "ELECTRON_RUN_AS_NODE=1"',
    `set "FIREBREAK_HOME=${literal(stateHome)}"`,
    `"${literal(process.execPath)}" "${literal(cli)}" %*`,
    'exit /b %ERRORLEVEL%',
    '',
  ].join('\r\n');
}
