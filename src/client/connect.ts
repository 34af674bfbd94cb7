import { closeSync, openSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { dialGuard } from '../platform/endpoint';
import { UserError } from '../platform/errors';
import { Peer, type Handlers } from '../platform/rpc';
import type { Workspace } from '../platform/workspace';
import type { EditorApi, GuardApi, InputApi } from '../protocol/guard-api';

export type GuardClient = Peer<GuardApi>;

const START_TIMEOUT_MS = 20_000;

export interface ConnectOptions {
  /** The folder that holds `guard.js`. */
  dist: string;
  /** Set by editor windows, which answer the guard's own requests. */
  editor?: Handlers<EditorApi>;
  input?: Handlers<InputApi>['input'];
}

/** Connects to a workspace's guard, starting it if none is running. */
export async function connect(
  workspace: Workspace,
  { dist, editor, input }: ConnectOptions,
): Promise<GuardClient> {
  const socket = (await dialGuard(workspace)) ?? (await startGuard(workspace, dist));
  return new Peer(
    socket,
    (method, params) =>
      (method === 'input' ? input?.({}) : editor?.[method as keyof EditorApi](params as never)) ?? null,
  );
}

export async function connectIfRunning(workspace: Workspace): Promise<GuardClient | undefined> {
  const socket = await dialGuard(workspace);
  return socket && new Peer(socket);
}

/** The default costs the guard 40 MB and gains it no speed. */
const SMALL_YOUNG_HEAP = '--max-semi-space-size=4';

async function startGuard(workspace: Workspace, dist: string): Promise<Socket> {
  // Loaded here, since a hook that finds its guard running has no use for them.
  const { spawn } = process.getBuiltinModule('node:child_process');
  const { setTimeout: sleep } = process.getBuiltinModule('node:timers/promises');
  const logFile = join(workspace.stateDir, 'guard.log');
  const log = openSync(logFile, 'a', 0o600);
  // The current runtime is the editor's own when no Node is installed.
  const child = spawn(
    process.execPath,
    [SMALL_YOUNG_HEAP, join(dist, 'guard.js'), workspace.root, workspace.stateHome],
    {
      cwd: workspace.stateDir,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '' },
      detached: true,
      windowsHide: true,
      stdio: ['ignore', log, log],
    },
  );
  closeSync(log);
  child.unref();
  let failure: string | undefined;
  child.on('error', (error) => (failure = error.message));
  // A guard that lost the race to start exits with 0, and the winner answers below.
  child.on('exit', (code) => {
    if (code !== 0) failure = readFileSync(logFile, 'utf8').trim().split('\n').at(-1) || 'it was killed';
  });
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline && !failure; await sleep(10)) {
    const socket = await dialGuard(workspace);
    if (socket) return socket;
  }
  throw new UserError(`Firebreak's guard did not start: ${failure ?? 'it timed out'} (see ${logFile}).`);
}
