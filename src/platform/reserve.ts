import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from './errors';
import { writeAtomically } from './private-files';

const RESERVE_BYTES = 1024 * 1024;

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '');

/** Writes report their failures as text. One that only lacked room is thrown, so that it is tried again. */
export function throwIfDiskFull(failures: readonly { cause: string }[]): void {
  for (const { cause } of failures) {
    const error = Object.assign(new Error(cause), { code: cause.split(':')[0] });
    if (isDiskFull(error)) throw error;
  }
}

export async function unlessDiskFull(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
}

/** Disk space set aside, so that a receipt and a hold can still be written when the disk is full. */
export class Reserve {
  private readonly file: string;

  constructor(stateDir: string) {
    this.file = join(stateDir, 'reserve');
  }

  /** Throws if there is no room for it. */
  ensure(): void {
    if (statSync(this.file, { throwIfNoEntry: false })) return;
    // Random, because a file system may compress zeros away.
    writeAtomically(this.file, process.getBuiltinModule('node:crypto').randomBytes(RESERVE_BYTES));
  }

  /** Runs a write that leaves nothing behind when it fails, giving the reserve up for it if need be. */
  drawOn<Result>(write: () => Result): Result {
    try {
      return write();
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      rmSync(this.file, { force: true });
      return write();
    }
  }
}
