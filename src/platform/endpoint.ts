import { readdirSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { codeOf, ifPresent } from './errors';
import { keyAt, privateFolder } from './private-files';
import { shortHash, type Workspace } from './workspace';

/** Socket paths stop at 104 bytes on macOS; this leaves room for the socket's own name. */
const MAX_SOCKET_FOLDER_BYTES = 84;

export function socketFolder({ stateDir, stateHome }: Workspace): string {
  privateFolder(stateHome);
  const beside = join(privateFolder(stateDir), 'run');
  if (Buffer.byteLength(beside) <= MAX_SOCKET_FOLDER_BYTES) return privateFolder(beside);
  // Not the TMPDIR: clients with different environments must agree on the place.
  return privateFolder(join(privateFolder(`/tmp/firebreak-${process.getuid?.()}`), shortHash(stateDir)));
}

/** Pipe names are global on Windows, so this one is derived from a key that only the user can read. */
export const pipeName = ({ stateDir }: Workspace): string =>
  `\\\\.\\pipe\\firebreak-${shortHash(keyAt(join(privateFolder(stateDir), 'pipe.key')).toString('hex'))}`;

export const socketPath = (folder: string, generation: number): string => join(folder, `${generation}.sock`);

/** Each guard takes the number after its predecessor's; the highest is the only one that can be live. */
export function generations(folder: string): number[] {
  const names = ifPresent(() => readdirSync(folder)) ?? [];
  return names
    .filter((name) => /^\d+\.sock$/.test(name))
    .map((name) => parseInt(name, 10))
    .sort((a, b) => b - a);
}

/** Connects, giving undefined when nothing listens there. */
export function dial(path: string): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(path, () => resolve(socket));
    socket.once('error', (error) =>
      ['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(codeOf(error) ?? '')
        ? resolve(undefined)
        : reject(error),
    );
  });
}

export function dialGuard(workspace: Workspace): Promise<Socket | undefined> {
  if (process.platform === 'win32') return dial(pipeName(workspace));
  const folder = socketFolder(workspace);
  return dial(socketPath(folder, generations(folder)[0] ?? 0));
}
