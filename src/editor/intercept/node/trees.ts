import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ancestry } from '../../../core/paths';
import type { Agent } from './agent';
import { OTHER, type Caller, type Callers } from './callers';
import type { Call, Patches } from './patches';

const fs = process.getBuiltinModule('node:fs');
/** The end of an `rm` cannot be seen, but its one proposal follows within moments. */
const REMOVAL_MS = 10_000;

/** Node's own callback there is the only one that makes this error. */
const isStartOfRemoval = (callback: unknown): boolean =>
  typeof callback === 'function' && !callback.name && String(callback).includes('new ERR_FS_EISDIR');

/** Node removes and copies trees in steps of its own, where no frame tells who asked. This notes who began each. */
export class Trees {
  private readonly claims = new Map<string, { caller: Caller<Agent> }>();

  constructor(private readonly callers: Callers<Agent>) {}

  /** Who began work on a tree that holds either path of a call. */
  beginnerOf(args: unknown[]): Caller<Agent> {
    if (this.claims.size === 0) return undefined;
    return args
      .slice(0, 2)
      .filter((arg) => typeof arg === 'string' || Buffer.isBuffer(arg))
      .flatMap((path) => [...ancestry(resolve(String(path)))])
      .map((path) => this.claims.get(path))
      .find(Boolean)?.caller;
  }

  follow(patches: Patches): void {
    const { callers } = this;
    for (const exports of [fs, fs.promises])
      patches.wrap(exports, 'rm', (real) => {
        const rm: Call = (...args) => {
          const caller = callers.behind([exports.rm], rm);
          this.noteRemoval(args[0], caller);
          return callers.callAs(caller, real, exports, args);
        };
        return rm;
      });
    // An older reference to `rm` is seen by this first step.
    patches.wrap(fs, 'lstat', (real) => {
      // An extension that has wrapped this function since passes a callback of its own.
      const isWrappedStart = () =>
        fs.lstat !== lstat &&
        fs.lstat !== real &&
        callers.standIns.check() &&
        callers.stack.capture(fs.lstat, 1)[0]?.getFileName() === 'node:internal/fs/utils';
      const lstat: Call = (...args) => {
        if (!callers.known && (isStartOfRemoval(args[1]) || isWrappedStart()))
          this.noteRemoval(args[0], callers.behind([fs.lstat], lstat));
        return real.apply(fs, args);
      };
      return lstat;
    });
    patches.wrap(fs.promises, 'rmdir', (real) => {
      const rmdir: Call = (...args) => {
        const caller = callers.behind([fs.promises.rmdir], rmdir);
        const removed = callers.as(caller, () => real.apply(fs.promises, args)) as Promise<void>;
        const isTree = (args[1] as { recursive?: boolean } | undefined)?.recursive;
        return isTree ? removed.finally(this.claim(args[0], caller)) : removed;
      };
      return rmdir;
    });
    patches.wrap(fs.promises, 'cp', (real) => {
      const cp: Call = (...args) => {
        const end = this.claim(args[1], callers.behind([fs.promises.cp], cp));
        return (real.apply(fs.promises, args) as Promise<void>).finally(end);
      };
      return cp;
    });
    patches.wrap(fs, 'cp', (real) => {
      const cp: Call = (...args) => {
        const done = args.at(-1);
        if (typeof done !== 'function') return real.apply(fs, args);
        const end = this.claim(args[1], callers.behind([fs.cp], cp));
        return real.call(fs, ...args.slice(0, -1), (error: unknown) => {
          end();
          return (done as Call)(error);
        });
      };
      return cp;
    });
  }

  private noteRemoval(path: unknown, caller: Caller<Agent> = OTHER): void {
    const end = this.claim(path, caller);
    if (caller === OTHER) end();
    else setTimeout(end, REMOVAL_MS).unref();
  }

  /** Gives the way to end the claim. */
  private claim(given: unknown, caller: Caller<Agent>): () => void {
    const claim: { caller: Caller<Agent> } = { caller };
    const isFileUrl = given instanceof URL && given.protocol === 'file:';
    const path = resolve(isFileUrl ? fileURLToPath(given) : String(given));
    this.claims.set(path, claim);
    return () => void (this.claims.get(path) === claim && this.claims.delete(path));
  }
}
