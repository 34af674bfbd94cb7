import {
  chmodSync,
  closeSync,
  existsSync,
  fsync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { codeOf, ifPresent, UserError } from './errors';
import { renameOver } from './rename-over';

/** Makes a folder that only this user can enter, and refuses one that somebody else planted. */
export function privateFolder(path: string): string {
  if (!existsSync(path)) mkdirSync(path, { recursive: true, mode: 0o700 });
  if (!process.getuid) return path;
  const stats = lstatSync(path);
  if (!stats.isDirectory() || stats.uid !== process.getuid()) {
    throw new UserError(`${path} is not a folder that you own, so Firebreak will not keep its state there.`);
  }
  if (stats.mode & 0o077) chmodSync(path, 0o700);
  return path;
}

type Content = string | Buffer | Generator<string>;

export interface WriteOptions {
  mode?: number;
  /** Returns before the disk has it. That is for what matters after the guard's crash, and hardly after a power cut. */
  syncsLater?: boolean;
}

function publish(path: string, content: Content, place: typeof renameOver, options: WriteOptions = {}): void {
  const draft = `${path}.${process.pid}.draft`;
  try {
    const file = openSync(draft, 'w', options.mode ?? 0o600);
    try {
      for (const part of typeof content === 'string' || Buffer.isBuffer(content) ? [content] : content)
        writeFileSync(file, part);
      if (!options.syncsLater) fsyncSync(file);
    } finally {
      // Windows could not replace the file again while it was open here.
      if (options.syncsLater && process.platform !== 'win32') fsync(file, () => closeSync(file));
      else closeSync(file);
    }
    place(draft, path);
  } finally {
    if (existsSync(draft)) rmSync(draft, { force: true });
  }
}

/** Replaces a file so that a crash leaves either the old content or the new. */
export function writeAtomically(path: string, content: Content, options?: WriteOptions): void {
  publish(path, content, renameOver, options);
}

export const KEY_BYTES = 32;

/** Reads a random key, making it on first use. Racing callers all get the same one. */
export function keyAt(path: string): Buffer {
  const existing = ifPresent(() => readFileSync(path));
  if (existing) return existing;
  try {
    publish(path, process.getBuiltinModule('node:crypto').randomBytes(KEY_BYTES), linkSync);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  return readFileSync(path);
}
