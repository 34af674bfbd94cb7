import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { innermost } from '../../../core/paths';
import { resolvePath } from '../../../platform/resolve-path';

export type Frame = NodeJS.CallSite;

// A context of its own has its own Error, so VS Code's slow formatter and anyone's frame limit do not apply.
const CAPTURE = `
  const Own = Error;
  Own.prepareStackTrace = (_, frames) => frames;
  (above, limit) => {
    const holder = {};
    Own.stackTraceLimit = limit;
    Own.captureStackTrace(holder, above);
    return holder.stack;
  }`;

/** Reads the call stack, and tells in whose folder each frame's code lies. */
export class Stack<Owner> {
  /** The frames below the function `above`, nearest first. There are none unless it is running. */
  readonly capture = runInNewContext(CAPTURE) as (above: unknown, limit: number) => Frame[];
  private owners = new Map<string, Owner>();
  private hosts = new Set<string>();
  private readonly folderByFile = new Map<string, string | undefined>();

  /** `hosts` are the folders of VS Code and Firebreak, which make calls for an agent but put no stand-in in its way. */
  setOwners(owners: Iterable<readonly [folder: string, owner: Owner]>, hosts: string[] = []): void {
    this.owners = new Map(
      [...owners].flatMap(([folder, owner]) => keysOf(folder).map((key) => [key, owner])),
    );
    this.hosts = new Set(hosts.flatMap(keysOf));
    this.folderByFile.clear();
  }

  ownerAt(folder: string | undefined): Owner | undefined {
    return this.owners.get(folder ?? '');
  }

  ownerOf(frame: Frame): Owner | undefined {
    return this.ownerAt(this.folderOf(frame));
  }

  isHosts(frame: Frame): boolean {
    return this.hosts.has(this.folderOf(frame) ?? '');
  }

  /** The folder whose code called `require` itself. A hook in between could hand what it gets on to anybody. */
  requirerOf(load: unknown): string | undefined {
    const frames = this.capture(load, 12);
    const at = frames.findIndex((frame) => !frame.getFileName()?.startsWith('node:'));
    const isDirect = frames[at - 1]?.getFileName() === 'node:internal/modules/helpers';
    return isDirect ? this.folderOf(frames[at]!) : undefined;
  }

  private folderOf(frame: Frame): string | undefined {
    const file = frame.getFileName();
    if (!file || file.startsWith('node:')) return undefined;
    if (!this.folderByFile.has(file)) {
      const path = keyOf(file.startsWith('file://') ? fileURLToPath(file) : file);
      this.folderByFile.set(file, innermost(path, [...this.owners.keys()]));
    }
    return this.folderByFile.get(file);
  }
}

/** VS Code and Node disagree about the case of a drive's letter. */
const keyOf = (path: string): string => (process.platform === 'win32' ? path.toLowerCase() : path);

const keysOf = (folder: string): string[] => [folder, resolvePath(folder)].map(keyOf);
