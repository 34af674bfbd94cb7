import { chmodSync, readlinkSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { connectIfRunning } from '../client/connect';
import { socketFolder } from '../platform/endpoint';
import type { Workspace } from '../platform/workspace';
import { answerHook } from './hook';

const LENGTH_BYTES = 4;
const MAX_SOCKET_PATH = 107;
const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

/** Each field comes after its length. */
function pack(fields: readonly string[]): Buffer {
  return Buffer.concat(
    fields.flatMap((field) => {
      const [length, bytes] = [Buffer.alloc(LENGTH_BYTES), Buffer.from(field)];
      length.writeUInt32BE(bytes.length);
      return [length, bytes];
    }),
  );
}

function unpack(bytes: Buffer): string[] {
  const fields: string[] = [];
  for (let at = 0; at + LENGTH_BYTES <= bytes.length; at += LENGTH_BYTES + bytes.readUInt32BE(at))
    fields.push(bytes.toString('utf8', at + LENGTH_BYTES, at + LENGTH_BYTES + bytes.readUInt32BE(at)));
  return fields;
}

/** Answers ./hook.pl from inside a workspace's guard, with the same code that a hook's own Node would run. */
export function serveHooks(workspace: Workspace): void {
  const path = join(socketFolder(workspace), 'hooks.sock');
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH) return;
  rmSync(path, { force: true });
  const server = createServer((client) => {
    const chunks: Buffer[] = [];
    let size = 0;
    client.on('error', () => client.destroy());
    client.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_REQUEST_BYTES) return void client.destroy();
      if (size < LENGTH_BYTES || size !== LENGTH_BYTES + Buffer.concat(chunks, LENGTH_BYTES).readUInt32BE())
        return;
      answer(unpack(Buffer.concat(chunks).subarray(LENGTH_BYTES)), client, workspace).then(
        (fields) => client.end(pack(fields)),
        (error: unknown) => (console.error(error), client.destroy()),
      );
    });
  });
  // Without it, hooks are only slower.
  server
    .on('error', console.error)
    .listen(path, () => chmodSync(path, 0o600))
    .unref();
}

async function answer(request: string[], client: Socket, workspace: Workspace): Promise<string[]> {
  const [cli, namespaces, pid, cwd = '', args = '', variables = '', payload = ''] = request;
  const words = variables.split('\0');
  const env = Object.fromEntries(
    words.flatMap((name, at) => (at % 2 ? [] : [[name, words[at + 1] ?? '']])),
  ) as Record<string, string>;
  const ours = ['pid', 'mnt'].map((kind) => readlinkSync(`/proc/self/ns/${kind}`)).join(' ');
  // Another version, or a caller that sees another machine than this process does, must answer for itself.
  if (cli !== join(__dirname, 'cli.js') || namespaces !== ours || env.HOME !== homedir()) return ['cold'];
  let isOurs = true;
  const reply = await answerHook({
    args: args.split('\0'),
    env,
    cwd,
    pid: Number(pid),
    startedAt: Date.now(),
    input: () => Promise.resolve(payload),
    async connect(wanted) {
      const guard = wanted.stateDir === workspace.stateDir ? await connectIfRunning(wanted) : undefined;
      isOurs = guard !== undefined;
      if (!guard) throw new Error('it belongs to another guard');
      // Hanging up is what ends a wait for review.
      if (client.destroyed) guard.close();
      client.on('close', () => guard.close());
      return guard;
    },
  });
  return isOurs ? [String(reply.exitCode), reply.stdout, reply.stderr, 'end'] : ['cold'];
}
