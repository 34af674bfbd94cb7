import { digestOf } from '../../core/digest';
import type { HookVerdict, ToolCall } from '../../core/hook';
import type { CallTag } from '../../core/proposal';

/** Two hook files fire for one call within this time of each other. */
const ECHO_MS = 5000;

type Phase = 'before' | 'after';

interface Firing {
  /** A digest of what was asked. An answer holds only for the very same request, whatever id it comes under. */
  request: string;
  verdict: Promise<HookVerdict>;
  denied?: boolean;
  /** The stamp under which each format has fired for this call. */
  stamps: Map<string | undefined, string | undefined>;
}

const slotOf = (phase: Phase, { conversation, key }: CallTag) => JSON.stringify([phase, conversation, key]);

/** An agent that loads two hook files fires both. The second firing gets the first one's answer. */
export class Firings {
  private readonly recent = new Map<string, Firing>();

  once(
    { phase, call, cwd }: { phase: Phase; call: ToolCall; cwd?: string },
    tag: CallTag,
    decide: () => Promise<HookVerdict>,
  ): Promise<HookVerdict> {
    const slot = slotOf(phase, tag);
    const request = digestOf([call.name, call.use, call.use.kind === 'command' ? null : cwd]);
    const earlier = this.recent.get(slot);
    if (earlier?.request === request && isEcho(earlier, call)) {
      earlier.stamps.set(call.format, call.stamp);
      return earlier.verdict;
    }
    // Once a call has ended, an equal one is new, and so is its own end.
    this.recent.delete(slotOf(phase === 'before' ? 'after' : 'before', tag));
    const firing: Firing = { request, verdict: decide(), stamps: new Map([[call.format, call.stamp]]) };
    this.recent.set(slot, firing);
    const forget = () => this.recent.get(slot) === firing && this.recent.delete(slot);
    firing.verdict.then(({ kind }) => {
      firing.denied = kind === 'deny';
      setTimeout(forget, ECHO_MS).unref();
    }, forget);
    return firing.verdict;
  }

  /** A call whose checkpoint has closed must not go ahead on its old answer. */
  forget(tag: CallTag): void {
    this.recent.delete(slotOf('before', tag));
  }

  /** A call that still waits is kept, so that one approval covers both of its firings. */
  forgetRefusals(): void {
    for (const [slot, { denied }] of this.recent) if (denied) this.recent.delete(slot);
  }
}

const isEcho = ({ stamps }: Firing, { id, format, stamp }: ToolCall) =>
  id !== undefined || !stamps.has(format) || stamps.get(format) === stamp;
