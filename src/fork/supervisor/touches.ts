import { dirname, isAbsolute } from 'node:path';
import type { Operation } from '../../core/effects';
import type { Touched } from '../backend';

const MAX_TOUCHES = 200_000;

/** The paths where another machine could have answered differently. */
export class Touches {
  private readonly seen = new Map<string, Touched>();
  isComplete = true;

  get all(): Touched[] {
    return [...this.seen.values()];
  }

  /** `read` stands for listing a folder, and no operation for a mere look. */
  note(path: string | undefined, operation: Operation | undefined, error: string | undefined): void {
    if (path === undefined || !isAbsolute(path)) return;
    if (!error && operation) this.add(path, operation === 'read' ? 'listed' : 'changed');
    if (error !== 'ENOENT' && error !== 'ENOTDIR') return;
    this.add(path, 'missing');
    // It could have been made if only its folder had been there.
    if (operation === 'create' || operation === 'modify') this.add(dirname(path), 'missing');
  }

  private add(path: string, how: Touched['how']): void {
    if (this.seen.size < MAX_TOUCHES) this.seen.set(`${how} ${path}`, { path, how });
    else this.isComplete = false;
  }
}
