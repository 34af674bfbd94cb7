import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { innermost } from '../../../core/paths';
import { resolvePath } from '../../../platform/resolve-path';
import type { Call } from './patches';
import { StandIns } from './stand-ins';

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
  readonly standIns = new StandIns();
  private readonly capture = runInNewContext(CAPTURE) as Capture;
  private owners = new Map<string, Caller<Agent>>();
  private hosts = new Set<string>();
  private readonly folderByFile = new Map<string, string | undefined>();
  /** Exports that have been seen to be Node's own functions. */
  private readonly plain = new WeakSet<object>();
  private acting: Caller<Agent>;

  /** `onAgent` hears of each call that proves to be a guarded extension's. */
  constructor(private readonly onAgent: () => unknown = () => {}) {}

  /** `hosts` are the folders of VS Code and Firebreak, which make calls for an agent but put no stand-in in its way. */
  setOwners(owners: Iterable<readonly [folder: string, owner: Caller<Agent>]>, hosts: string[] = []): void {
    this.owners = new Map(
      [...owners].flatMap(([folder, owner]) => keysOf(folder).map((key) => [key, owner])),
    );
    this.hosts = new Set(hosts.flatMap(keysOf));
    this.folderByFile.clear();
  }

  /** Who called `wrapper`, which must be running. Who `began` the work counts for more than who merely awaits it. */
  of(wrapper: unknown, began?: Caller<Agent>): Caller<Agent> {
    return this.noted(this.acting ?? this.doubting(this.below(wrapper, began), wrapper, began) ?? began);
  }

  /** Who called the first of `standIns` that is running, or else `wrapper`. */
  behind(standIns: unknown[], wrapper: unknown, began?: Caller<Agent>): Caller<Agent> {
    if (this.acting) return this.noted(this.acting);
    let caller: Caller<Agent>;
    for (const standIn of standIns)
      caller ??= isOpaque(standIn) ? this.pastOthers(wrapper, began) : this.below(standIn, began);
    return this.noted(this.doubting(caller ?? this.below(wrapper, began), wrapper, began) ?? began);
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

  /** The frames between `wrapper` and the agent that called it, each as "file function". */
  route(wrapper: unknown): string[] {
    const frames = this.capture(wrapper, 30);
    const end = frames.findIndex((frame) => typeof this.ownerOf(frame) === 'object');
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
        if (began && isTreeStep(frames[at]!)) return began;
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
    if (isOpaque(exported)) return this.pastOthers(above, began);
    const next = this.capture(exported, 12).find((frame) => this.ownerOf(frame));
    if (!next) return undefined;
    if (next.getFileName() !== first.getFileName() || next.getPosition() !== first.getPosition()) {
      this.standIns.note();
      return this.below(exported, began);
    }
    this.plain.add(exported);
    return undefined;
  }

  /** Stand-ins can nest, outlive their patch or lie beneath Node's frames, so with any about, the nearest frame proves little. */
  private doubting(caller: Caller<Agent>, above: unknown, began?: Caller<Agent>): Caller<Agent> {
    if (caller !== OTHER || !this.standIns.mayExist) return caller;
    const nearest = this.capture(above, LIMITS.at(-1)!).find((frame) => this.ownerOf(frame));
    return nearest && this.ownerOf(nearest) === OTHER ? this.pastOthers(above, began) : caller;
  }

  /** Passes over unguarded extensions' frames, as those of stand-ins. Who merely awaits the call does not count. */
  private pastOthers(above: unknown, began?: Caller<Agent>): Caller<Agent> {
    for (const frame of this.capture(above, LIMITS.at(-1)!)) {
      if (began && isTreeStep(frame)) return began;
      if (frame.isAsync() || this.hosts.has(this.folderOf(frame) ?? '')) break;
      const owner = this.ownerOf(frame);
      if (owner && owner !== OTHER) return owner;
    }
    return OTHER;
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

/** Below a step of `fs.rm` or `fs.cp` lies only whoever has wrapped the step before it. */
const isTreeStep = (frame: NodeJS.CallSite): boolean =>
  /^node:internal\/fs\/(rimraf|cp\/cp)$/.test(frame.getFileName() ?? '');

/** V8 cannot cut the stack at a proxy or a bound function. */
const isOpaque = (call: unknown): boolean =>
  typeof call !== 'function' || Function.prototype.toString.call(call).endsWith('{ [native code] }');

/** VS Code and Node disagree about the case of a drive's letter. */
const keyOf = (path: string): string => (process.platform === 'win32' ? path.toLowerCase() : path);

const keysOf = (folder: string): string[] => [folder, resolvePath(folder)].map(keyOf);
