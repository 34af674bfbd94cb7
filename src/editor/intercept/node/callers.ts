import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { innermost } from '../../../core/paths';
import { resolvePath } from '../../../platform/resolve-path';
import type { Call } from './patches';

/** VS Code itself, Firebreak, or an extension that is not guarded. */
export const OTHER = Symbol('other');

/** Undefined when no frame says, as in a bare callback. */
export type Caller<Agent> = Agent | typeof OTHER | undefined;

type Capture = (above: unknown, limit: number) => NodeJS.CallSite[];

/** The cost grows with each frame, and the caller is nearly always among the first few. */
const LIMITS = [3, 12, 100];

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

const fs = process.getBuiltinModule('node:fs');
const EXPORTS = new Map<string | null | undefined, object>([
  ['node:fs', fs],
  ['node:internal/fs/promises', fs.promises],
  ['node:child_process', process.getBuiltinModule('node:child_process')],
]);

/**
 * Tells whose call this is: the nearest frame that lies in an extension or in VS Code decides. So a guarded extension
 * is not blamed for what the APIs and listeners that it calls do. Node's frames and stray libraries' are passed over.
 */
export class Callers<Agent extends object> {
  private readonly capture = runInNewContext(CAPTURE) as Capture;
  private owners = new Map<string, Caller<Agent>>();
  private readonly folderByFile = new Map<string, string | undefined>();
  /** Exports that have been seen to be Node's own functions. */
  private readonly plain = new WeakSet<object>();
  private acting: Caller<Agent>;

  /** `onAgent` hears of each call that proves to be a guarded extension's. */
  constructor(private readonly onAgent: () => unknown = () => {}) {}

  setOwners(owners: Iterable<readonly [folder: string, owner: Caller<Agent>]>): void {
    this.owners = new Map(
      [...owners].flatMap(([folder, owner]) => [folder, resolvePath(folder)].map((at) => [keyOf(at), owner])),
    );
    this.folderByFile.clear();
  }

  /** Who called `wrapper`, which must be running. Who `began` the work counts for more than who merely awaits it. */
  of(wrapper: unknown, began?: Caller<Agent>): Caller<Agent> {
    return this.noted(this.acting ?? this.below(wrapper, began) ?? began);
  }

  /** Who called the first of `standIns` that is running, or else `wrapper`. */
  behind(standIns: unknown[], wrapper: unknown): Caller<Agent> {
    let caller = this.acting;
    for (const standIn of standIns)
      caller ??= isOpaque(standIn) ? this.pastNearest(wrapper) : this.below(standIn);
    return this.noted(caller ?? this.below(wrapper));
  }

  /** The folder whose code called `require` itself. A hook in between could hand what it gets on to anybody. */
  requirerOf(load: unknown): string | undefined {
    const frames = this.capture(load, 12);
    const at = frames.findIndex((frame) => !frame.getFileName()?.startsWith('node:'));
    const isDirect = frames[at - 1]?.getFileName() === 'node:internal/modules/helpers';
    return isDirect ? this.folderOf(frames[at]!) : undefined;
  }

  isUnguarded(folder: string): boolean {
    return this.owners.get(folder) === OTHER;
  }

  /** Whose call is known to be under way, with no look at the stack. */
  get known(): Caller<Agent> {
    return this.acting;
  }

  /** Runs `work` as that caller's, whatever the stack says. */
  as<T>(caller: Caller<Agent>, work: () => T): T {
    return this.callAs(caller, work, undefined, []) as T;
  }

  /** The same, with no closure to make for each call. */
  callAs(caller: Caller<Agent>, call: Call, self: unknown, args: unknown[]): unknown {
    const former = this.acting;
    this.acting = caller;
    try {
      return call.apply(self, args);
    } finally {
      this.acting = former;
    }
  }

  /** Node's own frames between `wrapper` and its caller, each as "file function". */
  route(wrapper: unknown): string[] {
    const frames = this.capture(wrapper, 12);
    const end = frames.findIndex((frame) => this.ownerOf(frame));
    return frames
      .slice(0, end < 0 ? undefined : end)
      .map((frame) => `${frame.getFileName()} ${frame.getFunctionName()}`);
  }

  private noted(caller: Caller<Agent>): Caller<Agent> {
    if (caller && caller !== OTHER) this.onAgent();
    return caller;
  }

  private below(above: unknown, began?: Caller<Agent>): Caller<Agent> {
    for (const limit of LIMITS) {
      const frames = this.capture(above, limit);
      for (let at = 0; at < frames.length; at++) {
        // Below a step of `fs.rm` lies only whoever has wrapped the step before it.
        if (began && frames[at]!.getFileName() === 'node:internal/fs/rimraf') return began;
        const owner = this.ownerOf(frames[at]!);
        if (owner && began && frames[at]!.isAsync()) return began;
        if (owner) return this.behindStandIn(frames[at - 1], frames[at]!, above, began) ?? owner;
      }
      if (frames.length < limit) break;
    }
    return undefined;
  }

  /** An extension may have put its own function in place of Node's for everybody, as `gracefulify` does. */
  private behindStandIn(
    entry: NodeJS.CallSite | undefined,
    first: NodeJS.CallSite,
    above: unknown,
    began?: Caller<Agent>,
  ) {
    const exports = EXPORTS.get(entry?.getFileName());
    const exported: unknown = exports && Reflect.get(exports, entry?.getFunctionName() ?? '');
    if (typeof exported !== 'function' || exported === above || this.plain.has(exported)) return undefined;
    if (isOpaque(exported)) return this.pastNearest(above);
    const next = this.capture(exported, 12).find((frame) => this.ownerOf(frame));
    if (!next) return undefined;
    if (next.getFileName() !== first.getFileName() || next.getPosition() !== first.getPosition())
      return this.below(exported, began);
    this.plain.add(exported);
    return undefined;
  }

  /** Takes the nearest extension for the maker of a stand-in, unless it is a guarded one. */
  private pastNearest(above: unknown): Caller<Agent> {
    const folders = new Set(
      this.capture(above, LIMITS.at(-1)!).flatMap((frame) => this.folderOf(frame) ?? []),
    );
    const [nearest, next] = [...folders].map((folder) => this.owners.get(folder));
    return nearest === OTHER ? (next ?? OTHER) : nearest;
  }

  private ownerOf(frame: NodeJS.CallSite): Caller<Agent> {
    return this.owners.get(this.folderOf(frame) ?? '');
  }

  private folderOf(frame: NodeJS.CallSite): string | undefined {
    const file = frame.getFileName();
    if (!file || file.startsWith('node:')) return undefined;
    if (!this.folderByFile.has(file)) {
      const path = keyOf(file.startsWith('file://') ? fileURLToPath(file) : file);
      this.folderByFile.set(file, innermost(path, [...this.owners.keys()]));
    }
    return this.folderByFile.get(file);
  }
}

/** V8 cannot cut the stack at a proxy or a bound function. */
const isOpaque = (call: unknown): boolean =>
  typeof call !== 'function' || Function.prototype.toString.call(call).endsWith('{ [native code] }');

/** VS Code and Node disagree about the case of a drive's letter. */
const keyOf = (path: string): string => (process.platform === 'win32' ? path.toLowerCase() : path);
