import type { Call } from './patches';
import { Stack, type Frame } from './stack';
import { exportAt, isOpaque, StandIns } from './stand-ins';

/** VS Code itself, Firebreak, or an extension that is not guarded. */
export const OTHER = Symbol('other');

/** Undefined when no frame says, as in a bare callback. */
export type Caller<Agent> = Agent | typeof OTHER | undefined;

/** A function of Firebreak's by which a call came in, with the stand-ins that may have led to it. */
interface Entry {
  standIns: unknown[];
  wrapper: unknown;
}

const MAX_FRAMES = 100;
/** The cost grows with each frame, and the caller is nearly always among the first few. */
const LIMITS = [3, 12, MAX_FRAMES];

/**
 * Tells whose call this is: the nearest frame that lies in an extension or in VS Code decides. So a guarded extension
 * is not blamed for what the APIs and listeners that it calls do. Node's frames and stray libraries' are passed over.
 */
export class Callers<Agent extends object> {
  readonly stack = new Stack<Caller<Agent>>();
  readonly standIns = new StandIns();
  /** Exports that have been seen to be Node's own functions. */
  private readonly plain = new WeakSet<object>();
  private acting: Caller<Agent>;
  private entry?: Entry;

  /** `onAgent` hears of each call that proves to be a guarded extension's. */
  constructor(private readonly onAgent: () => unknown = () => {}) {}

  /** Who called `wrapper`, which must be running. Who `began` the work counts for more than who merely awaits it. */
  of(wrapper: unknown, began?: Caller<Agent>): Caller<Agent> {
    return this.behind([], wrapper, began);
  }

  /** Who called the first of `standIns` that is running, or else `wrapper`. */
  behind(standIns: unknown[], wrapper: unknown, began?: Caller<Agent>): Caller<Agent> {
    const caller = this.acting ?? this.look(this.entry ?? { standIns, wrapper }, began) ?? began;
    if (caller && caller !== OTHER) this.onAgent();
    return caller;
  }

  /** Whose call is known to be under way, with no look at the stack. */
  get known(): Caller<Agent> {
    return this.acting;
  }

  /** Whether a call is under way whose caller is known, or will be looked for from its entry. */
  get isInCall(): boolean {
    return this.acting !== undefined || this.entry !== undefined;
  }

  /** Makes a call with no look yet, since most need none. Any look that follows begins at `entry`. */
  callThrough(entry: Entry, call: Call, self: unknown, args: unknown[]): unknown {
    this.entry = entry;
    try {
      return call.apply(self, args);
    } finally {
      this.entry = undefined;
    }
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
    const end = frames.findIndex((frame) => typeof this.stack.ownerOf(frame) === 'object');
    return frames
      .slice(0, end < 0 ? undefined : end)
      .map((frame) => `${frame.getFileName()} ${frame.getFunctionName()}`);
  }

  /** Only Node's `fs` calls its binding, so what lies between the two is a stand-in, whoever owns it. */
  private capture(above: unknown, limit: number): Frame[] {
    if (!this.standIns.covers(above)) return this.stack.capture(above, limit);
    const frames = this.stack.capture(above, MAX_FRAMES);
    const start = frames.findIndex((frame) => /^node:(internal\/)?fs/.test(frame.getFileName() ?? ''));
    return frames.slice(Math.max(start, 0));
  }

  private look({ standIns, wrapper }: Entry, began?: Caller<Agent>): Caller<Agent> {
    const { stack } = this;
    let caller: Caller<Agent>;
    for (const standIn of standIns)
      caller ??= isOpaque(standIn)
        ? this.pastOthers(this.capture(wrapper, MAX_FRAMES), began)
        : this.below(standIn, began);
    caller ??= this.below(wrapper, began);
    if (caller !== OTHER || !this.standIns.check()) return caller;
    // Stand-ins can nest, outlive their patch or lie beneath Node's frames, so with any about, the nearest frame proves little.
    const frames = this.capture(wrapper, MAX_FRAMES);
    const nearest = frames.find((frame) => stack.ownerOf(frame));
    return nearest && stack.ownerOf(nearest) === OTHER ? this.pastOthers(frames, began) : caller;
  }

  private below(above: unknown, began?: Caller<Agent>): Caller<Agent> {
    for (const limit of LIMITS) {
      const frames = this.capture(above, limit);
      const step = treeStepIn(frames, began);
      for (let at = 0; at < frames.length; at++) {
        if (frames[at] === step) return began ?? OTHER;
        const owner = this.stack.ownerOf(frames[at]!);
        if (owner && began && frames[at]!.isAsync()) return began;
        if (owner) return this.behindStandIn(frames[at - 1], frames[at]!, above, began) ?? owner;
      }
      if (frames.length < limit) break;
    }
    return undefined;
  }

  /** An extension may have put its own function in place of Node's for everybody, as `gracefulify` does. */
  private behindStandIn(entry: Frame | undefined, first: Frame, above: unknown, began?: Caller<Agent>) {
    const { stack } = this;
    const exported = exportAt(entry);
    if (!entry || typeof exported !== 'function' || exported === above || this.plain.has(exported))
      return undefined;
    if (isOpaque(exported)) return this.pastOthers(this.capture(above, MAX_FRAMES), began);
    const frames = stack.capture(exported, MAX_FRAMES);
    const step = treeStepIn(frames, began);
    const at = frames.findIndex((frame) => frame === step || stack.ownerOf(frame));
    if (at < 0) return undefined;
    // One library's stand-ins can all be the same code, so what each called is compared too.
    if (!isSamePlace(frames[at]!, first) || !isSamePlace(frames[at - 1] ?? entry, entry)) {
      this.standIns.note();
      return this.below(exported, began);
    }
    this.plain.add(exported);
    return undefined;
  }

  /** Passes over unguarded extensions' frames, as those of stand-ins. Who merely awaits the call does not count. */
  private pastOthers(frames: Frame[], began?: Caller<Agent>): Caller<Agent> {
    const step = treeStepIn(frames, began);
    for (const frame of frames) {
      if (frame === step) return began ?? OTHER;
      if (frame.isAsync() || this.stack.isHosts(frame)) break;
      const owner = this.stack.ownerOf(frame);
      if (owner && owner !== OTHER) return owner;
    }
    return OTHER;
  }
}

const isSamePlace = (one: Frame, other: Frame): boolean =>
  one.getFileName() === other.getFileName() && one.getPosition() === other.getPosition();

/**
 * The nearest step of `fs.rm` or `fs.cp`, below which lies only whoever has wrapped the step before it. Below `rmSync` lies
 * its caller, and a copy that nobody is known to have begun can still show who awaits it.
 */
function treeStepIn(frames: Frame[], began: unknown): Frame | undefined {
  const step = frames.find((frame) => {
    const file = frame.getFileName();
    return file === 'node:internal/fs/rimraf' || (began && file === 'node:internal/fs/cp/cp');
  });
  return step?.getFunctionName()?.endsWith('Sync') ? undefined : step;
}
