import { asPrefix, ENDS_AFTER_MS, prefixOf } from './rules';

/**
 * Trees that `fs.rm` is removing for an unguarded extension. It tries `rmdir` on each folder first, and then names what
 * the folder holds by buffers, which an agent's own first call never does.
 */
export class Removals {
  private readonly prefixes = new Set<string>();
  private lastAt = 0;

  /** Follows an `rmdir` that is no agent's. */
  noteEmptying(folder: string): void {
    const now = Date.now();
    if (now - this.lastAt > ENDS_AFTER_MS) this.end();
    this.prefixes.add(asPrefix(folder));
    this.lastAt = now;
  }

  isStep(name: 'unlink' | 'rmdir', given: unknown): boolean {
    if (!Buffer.isBuffer(given)) return false;
    const now = Date.now();
    const path = given.toString();
    if (now - this.lastAt > ENDS_AFTER_MS || !this.prefixes.has(prefixOf(path))) return false;
    if (name === 'rmdir') this.prefixes.add(asPrefix(path));
    this.lastAt = now;
    return true;
  }

  end(): void {
    this.prefixes.clear();
  }
}
