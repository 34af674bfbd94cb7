import { basename, dirname, isAbsolute, join, parse, sep } from 'node:path';
import { isInside } from '../../core/paths';
import type { PathKind } from '../call';
import type { Budget } from '../limits';
import type { ShellHost } from '../world';

const MAX_LINKS = 40;
/** These name the process that opens them, so the guard's view of them is not the command's. */
const OWN_PROCESS = /^\/(dev\/(fd|std(in|out|err))|proc\/(self|thread-self|\d+))$/;

export interface Planned {
  kind: PathKind;
  target?: string;
  text?: string;
  /** The file on disk that was moved here. */
  movedFrom?: string;
  /** The file on disk whose content this is. */
  contentOf?: string;
}

/**
 * The file tree as the line would leave it so far. A step may not run, or may fail, so what is on disk
 * stays visible even after the line removes it: its effects are then counted twice rather than missed.
 */
export class Tree {
  private readonly planned = new Map<string, Planned>();
  private readonly plannedNames = new Map<string, Set<string>>();
  private readonly removed = new Set<string>();
  private readonly onDisk = new Map<string, PathKind | undefined>();

  constructor(
    private readonly shellHost: ShellHost,
    private readonly budget: Budget,
    private readonly doubt: (why: string) => void,
  ) {}

  diskKind(path: string): PathKind | undefined {
    if (!this.onDisk.has(path)) this.onDisk.set(path, this.shellHost.kindAt(path));
    return this.onDisk.get(path);
  }

  plannedAt(path: string): Planned | undefined {
    return this.planned.get(path);
  }

  plannedBelow(path: string): string[] {
    return [...this.planned.keys()].filter((each) => isInside(each, path));
  }

  changesBelow(folder: string): boolean {
    return [...this.planned.keys(), ...this.removed].some((path) => isInside(path, folder));
  }

  kindAt(path: string): PathKind | undefined {
    return this.planned.get(path)?.kind ?? (this.removed.has(path) ? undefined : this.diskKind(path));
  }

  namesIn(folder: string): string[] {
    const names = new Set([...this.shellHost.namesIn(folder), ...(this.plannedNames.get(folder) ?? [])]);
    this.budget.step(names.size / 10);
    return [...names].sort();
  }

  textAt(path: string): string | undefined {
    const planned = this.planned.get(path);
    if (planned) return planned.text ?? (planned.contentOf && this.shellHost.textAt(planned.contentOf));
    return this.removed.has(path) ? undefined : this.shellHost.textAt(path);
  }

  put(path: string, planned: Planned): void {
    this.planned.set(path, planned);
    const folder = dirname(path);
    this.plannedNames.set(folder, (this.plannedNames.get(folder) ?? new Set<string>()).add(basename(path)));
  }

  drop(path: string): void {
    this.planned.delete(path);
    this.removed.add(path);
  }

  /** Resolves an absolute path as the kernel would, a name at a time. */
  resolve(path: string, followLast: boolean): string {
    let at = parse(path).root;
    const waiting = namesOf(path).reverse();
    const follows = followLast || /[\\/]\.?$/.test(path);
    for (let links = 0, name = waiting.pop(); name !== undefined; name = waiting.pop()) {
      this.budget.step(0.1);
      const next = name === '..' ? dirname(at) : join(at, name);
      if (OWN_PROCESS.test(next)) return this.underOwnProcess(next, waiting.reverse());
      const target = waiting.length > 0 || follows ? this.linkAt(next) : undefined;
      if (target === undefined || ++links > MAX_LINKS) {
        at = next;
        continue;
      }
      waiting.push(...namesOf(target).reverse());
      if (isAbsolute(target)) at = parse(target).root;
    }
    return at;
  }

  private linkAt(path: string): string | undefined {
    const planned = this.planned.get(path);
    if (this.diskKind(path) !== 'link') return planned?.target;
    if (planned || this.removed.has(path)) this.doubt('it goes through a link that it also changes');
    return planned?.target ?? this.shellHost.linkTarget(path);
  }

  private underOwnProcess(start: string, rest: string[]): string {
    if (start.startsWith('/proc') && rest[0] === 'root')
      return this.resolve(`/${rest.slice(1).join('/')}`, true);
    const leavesIt = start.startsWith('/proc')
      ? ['cwd', 'fd', 'task', '..'].includes(rest[0] ?? '')
      : rest.length > 1;
    if (leavesIt) this.doubt('it reaches a file through a process');
    return [start, ...rest].join('/');
  }
}

const namesOf = (path: string): string[] =>
  path
    .slice(parse(path).root.length)
    .split(sep === '/' ? '/' : /[\\/]/)
    .filter((name) => name !== '' && name !== '.');
