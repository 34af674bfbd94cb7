import { dirname, isAbsolute } from 'node:path';
import type { Operation } from '../../../core/effects';
import type { Touched } from '../../backend';

const MAX_TOUCHES = 200_000;
const SYSTEM = /^\/(usr|lib\w*|s?bin|etc|sys|dev|proc)\//;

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
    const isMissing = error === 'ENOENT' || error === 'ENOTDIR';
    if (operation === 'read' && (!error || isMissing)) this.add(path, 'listed');
    else if (operation && !error) this.add(path, 'changed');
    if (!isMissing) return;
    this.add(path, 'missing');
    // It could have been made if only its folder had been there.
    if (operation === 'create' || operation === 'modify') this.add(dirname(path), 'missing');
  }

  /** Its content was used. Unlike the trace's reads, these include dependencies. */
  noteUse(path: string | undefined): void {
    if (path !== undefined && isAbsolute(path) && !SYSTEM.test(path)) this.add(path, 'opened');
  }

  /** What is sought through a new link is logged under the link's name, so all of its target counts as seen. */
  noteLink(target: string): void {
    for (const path of [target, dirname(target)]) this.add(path, 'listed');
  }

  private add(path: string, how: Touched['how']): void {
    if (this.seen.size < MAX_TOUCHES) this.seen.set(`${how} ${path}`, { path, how });
    else this.isComplete = false;
  }
}
