import { chmodSync, linkSync, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { dial, generations, pipeName, socketFolder, socketPath } from '../../platform/endpoint';
import { codeOf } from '../../platform/errors';
import type { Workspace } from '../../platform/workspace';

const listen = (server: Server, path: string) =>
  new Promise<void>((resolve, reject) => server.once('error', reject).listen(path, resolve));

/**
 * Makes `server` the workspace's one guard, or returns false if another is. A dead guard's socket is
 * never reused: the next takes the following number, and only one racer can link that name.
 */
export async function claimEndpoint(server: Server, workspace: Workspace): Promise<boolean> {
  try {
    if (process.platform === 'win32') return await listen(server, pipeName(workspace)).then(() => true);
    const folder = socketFolder(workspace);
    const [latest = 0] = generations(folder);
    const live = await dial(socketPath(folder, latest));
    live?.destroy();
    if (live) return false;

    const draft = join(folder, `${process.pid}.new`);
    rmSync(draft, { force: true });
    await listen(server, draft);
    try {
      chmodSync(draft, 0o600);
      linkSync(draft, socketPath(folder, latest + 1));
    } finally {
      rmSync(draft, { force: true });
    }
    const [highest, ...older] = generations(folder);
    if (highest !== latest + 1) return false;
    for (const generation of older) rmSync(socketPath(folder, generation), { force: true });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST' || codeOf(error) === 'EADDRINUSE') return false;
    throw error;
  }
}
