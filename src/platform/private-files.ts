import {
  chmodSync,
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { codeOf, ifPresent, UserError } from './errors';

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

function publish(path: string, content: Content, mode: number, place: typeof renameSync): void {
  const draft = `${path}.${process.pid}.draft`;
  try {
    const file = openSync(draft, 'w', mode);
    try {
      for (const part of typeof content === 'string' || Buffer.isBuffer(content) ? [content] : content)
        writeFileSync(file, part);
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    place(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Replaces a file so that a crash leaves either the old content or the new. */
export function writeAtomically(path: string, content: Content, mode = 0o600): void {
  publish(path, content, mode, renameSync);
}

/** Reads a random key, making it on first use. Racing callers all get the same one. */
export function keyAt(path: string): Buffer {
  const existing = ifPresent(() => readFileSync(path));
  if (existing) return existing;
  try {
    publish(path, process.getBuiltinModule('node:crypto').randomBytes(32), 0o600, linkSync);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  return readFileSync(path);
}
