import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../platform/errors';
import { isDiskFull, Reserve, unlessDiskFull } from '../../platform/reserve';
import { Peer } from '../../platform/rpc';
import type { Workspace } from '../../platform/workspace';
import { parseRequest } from '../../protocol/schemas';
import { createGuard, type Guard } from '../compose';
import type { EditorPeer } from '../state/editor-sessions';
import { finishStranded, recover } from '../upkeep/recovery';
import { handlersFor } from './handlers';
import { claimEndpoint } from './listen';

const IDLE_MS = 10 * 60_000;
const UPKEEP_MS = 500;
/** Upkeep rests this many times as long as it worked, so that watching a large workspace stays cheap. */
const REST_FACTOR = 10;
/** After a restart in mid-run, windows get this long to report what the person saved meanwhile. */
const REATTACH_MS = 3000;
const QUIET_MS = 20_000;
const NOTIFY_MS = 30;
const WAIT_FOR_ROOM_MS = 10_000;

/** Serves one workspace until the guard is idle or stopped. Returns at once if another guard serves it. */
export async function serve(workspace: Workspace, installation: string): Promise<void> {
  const server = createServer();
  if (!(await claimEndpoint(server, workspace))) return;

  let notifying: NodeJS.Timeout | undefined;
  const notify = () => {
    notifying ??= setTimeout(() => {
      notifying = undefined;
      for (const editor of guard.editors.all) editor.call('changed', {}).catch(() => {});
    }, NOTIFY_MS);
  };
  const guard = await onceThereIsRoom(server, workspace, () =>
    createGuard(workspace, installation, { onChange: notify }),
  );
  void unlessDiskFull(() =>
    writeFileSync(join(workspace.stateDir, 'guard.pid'), String(process.pid), { mode: 0o600 }),
  );

  const recovered = guard.sandbox
    .endLeftovers()
    .then(() => recover(guard))
    .catch(console.error);
  const stopping = new AbortController();
  // The reply to `stop` must leave first.
  const stop = () => void setTimeout(() => stopping.abort());
  process.once('SIGTERM', stop);
  let clients = 0;
  let lastUsed = Date.now();
  server.on('connection', (socket) => {
    const client: EditorPeer = new Peer(socket, async (name, input) => {
      const [method, params] = parseRequest(name, input);
      if (method !== 'ping') lastUsed = Date.now();
      await recovered;
      return handlers[method](params);
    });
    const handlers = handlersFor(guard, client, stop);
    clients++;
    void client.closed.then(() => (clients--, (lastUsed = Date.now())));
  });

  if (process.platform === 'linux') hookServerOf(installation).serveHooks(workspace);

  const isIdle = () =>
    clients === 0 &&
    !guard.runs.status &&
    guard.actions.all.length + guard.sandbox.all.length === 0 &&
    Date.now() - lastUsed > IDLE_MS;
  await recovered;
  const watchPolicy = policyWatcher(guard, notify);
  for (let rest = guard.runs.status ? REATTACH_MS : UPKEEP_MS; !stopping.signal.aborted && !isIdle();) {
    await sleep(rest, undefined, { signal: stopping.signal }).catch(() => {});
    if (stopping.signal.aborted || !existsSync(workspace.stateDir) || !existsSync(workspace.root)) break;
    const began = Date.now();
    watchPolicy();
    await expireOverdue(guard).catch(console.error);
    await guard.wrappers.checkIfDue().catch(console.error);
    await finishStranded(guard).catch(console.error);
    await guard.runs.look().catch(console.error);
    rest = Math.max(UPKEEP_MS, REST_FACTOR * (Date.now() - began));
    await guard.sandbox.sweep();
    await guard.storage.upkeep(Date.now() - lastUsed > QUIET_MS).catch(console.error);
  }
  await guard.wrappers.endAll();
  await guard.backends.daytona.close();
  // Left to the exit, the socket can outlast the connections, and take a client that nobody will answer.
  server.close();
}

/** A bundle of its own, since the guard knows no agent's protocol. */
const hookServerOf = (installation: string) =>
  createRequire(join(installation, 'dist', 'guard.js'))('./hook-server.js') as {
    serveHooks: (workspace: Workspace) => void;
  };

async function expireOverdue({ actions, pipeline, wrappers }: Guard): Promise<void> {
  for (const { receipt, expiresAt } of actions.all)
    if (expiresAt <= Date.now() && !wrappers.isRunning(receipt.id))
      await pipeline.finish(receipt.id, { expired: true });
}

/** On a full disk the log cannot say why the guard does not start, so each client is told. */
async function onceThereIsRoom(server: Server, { stateDir }: Workspace, create: () => Guard): Promise<Guard> {
  const refusal = new UserError(
    `The disk that holds ${stateDir} is full, so Firebreak's guard cannot start. Free some space.`,
  );
  const refused: Peer<unknown>[] = [];
  const refuse = (socket: Socket) => refused.push(new Peer(socket, () => Promise.reject(refusal)));
  server.on('connection', refuse);
  try {
    for (const deadline = Date.now() + WAIT_FOR_ROOM_MS; Date.now() < deadline; await sleep(100)) {
      try {
        return new Reserve(stateDir).drawOn(create);
      } catch (error) {
        if (!isDiskFull(error)) throw error;
      }
    }
    throw refusal;
  } finally {
    server.off('connection', refuse);
    for (const client of refused) client.close();
  }
}

/** Decisions read the policy themselves; this only tells the windows of a change. */
function policyWatcher({ policies }: Guard, notify: () => void): () => void {
  let last = policies.current();
  return () => {
    const now = policies.current();
    if (now !== last) notify();
    last = now;
  };
}
