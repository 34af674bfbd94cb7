import { sep } from 'node:path';
import { statOf } from '../../../../platform/files';
import { asPrefix, ENDS_AFTER_MS, prefixOf, type BurstRules, type FolderKind } from './rules';

const STARTS_AFTER_CALLS = 8;
const LOOK_EVERY_CALLS = 512;
const MAX_FOLDERS = 20_000;
const MAX_MADE = 100_000;

interface Burst {
  calls: number;
  lastAt: number;
  /** Where it began. The folders that it has made there are of the same kind. */
  top: string;
  kind?: FolderKind;
  made: Set<string>;
}

/**
 * Folders that an unguarded extension is pouring files into. What is spared a look there loses no content: even a file
 * that is a moment old may be the person's, made through another extension.
 */
export class NewFiles {
  private readonly byFolder = new Map<string, Burst>();
  private latest?: { prefix: string; burst: Burst };

  constructor(private readonly rules: BurstRules) {}

  noteOthers(path: string, makesFolder: boolean): void {
    const now = Date.now();
    const prefix = prefixOf(path);
    let burst = this.byFolder.get(prefix);
    if (!burst || now - burst.lastAt > ENDS_AFTER_MS)
      this.join(prefix, (burst = { top: prefix, calls: 0, lastAt: now, made: new Set() }));
    burst.lastAt = now;
    this.latest = { prefix, burst };
    if (++burst.calls >= STARTS_AFTER_CALLS) burst.kind ??= this.rules.kindOf(burst.top);
    if (makesFolder && this.isFree(path)) this.join(asPrefix(path), burst);
  }

  end(): void {
    this.byFolder.clear();
    this.latest = undefined;
  }

  /** What an opening for writing may find at the path without a look: only `nothing`, or a `file` too. */
  mayOpen(path: unknown): 'nothing' | 'file' | undefined {
    const burst = this.at(path);
    if (burst?.kind === 'temporary') return 'file';
    return burst && this.isOrdinary(path as string) ? 'nothing' : undefined;
  }

  /** Follows `mayOpen`, once the path is known to be new. */
  noteMade(path: string): void {
    const made = this.latest?.burst.made;
    if (made && made.size < MAX_MADE) made.add(path);
  }

  /** Follows `mayOpen`, when something stood there. A failed try costs more than a look. */
  noteOverwriting(): void {
    if (this.latest) this.latest.burst.kind = 'guarded';
  }

  /** Libraries make a file's folders again for each file. */
  mayMakeFolder(path: unknown): boolean {
    if (typeof path !== 'string') return false;
    if (this.at(asPrefix(path))) return true;
    const burst = this.at(path);
    if (!burst || !this.isFree(path)) return false;
    this.join(asPrefix(path), burst);
    return true;
  }

  mayCopyTo(path: unknown): boolean {
    if (!this.at(path) || !this.isFree(path as string)) return false;
    this.noteMade(path as string);
    return true;
  }

  mayChmod(path: unknown): boolean {
    return this.at(path)?.made.has(path as string) === true;
  }

  mayUnlink(path: unknown): boolean {
    const burst = this.at(path);
    burst?.made.delete(path as string);
    return burst?.kind === 'temporary';
  }

  mayRename(from: unknown, to: unknown): boolean {
    const made = this.at(from)?.made;
    if (!made?.delete(from as string) || typeof to !== 'string' || !this.isInLatest(to)) return false;
    return this.isFree(to) && Boolean(made.add(to));
  }

  private join(prefix: string, burst: Burst): void {
    if (this.byFolder.size >= MAX_FOLDERS) this.end();
    this.byFolder.set(prefix, burst);
  }

  private isOrdinary(path: string): boolean {
    return this.rules.isOrdinaryName(path.slice(path.lastIndexOf(sep) + 1));
  }

  private isFree(path: string): boolean {
    return this.isOrdinary(path) && !statOf(path);
  }

  private isInLatest(path: string): boolean {
    const prefix = this.latest?.prefix;
    return prefix !== undefined && path.startsWith(prefix) && !path.includes(sep, prefix.length);
  }

  private at(path: unknown): Burst | undefined {
    if (!this.latest || typeof path !== 'string') return undefined;
    const prefix = this.isInLatest(path) ? this.latest.prefix : prefixOf(path);
    const burst = this.byFolder.get(prefix);
    if (!burst?.kind || burst.kind === 'guarded') return undefined;
    const now = Date.now();
    if (now - burst.lastAt > ENDS_AFTER_MS || ++burst.calls % LOOK_EVERY_CALLS === 0) return undefined;
    burst.lastAt = now;
    this.latest = { prefix, burst };
    return burst;
  }
}
