import type { Agent } from './agent';
import { OTHER, type Callers } from './callers';
import type { OpenFiles } from './open-files';
import type { Call, Patches } from './patches';

interface FileStream {
  fd?: number | null;
}

const fs = process.getBuiltinModule('node:fs');

/** `gracefulify` puts a subclass in the place of Node's. */
const baseOf = (prototype: object): object =>
  Object.hasOwn(prototype, '_construct') ? prototype : baseOf(Object.getPrototypeOf(prototype) as object);

const give = (stream: object, name: string, value: unknown) =>
  Object.defineProperty(stream, name, { value, writable: true, configurable: true });

/** A stream opens its file on a later tick, with no frame of its maker. But its constructor looks `_construct` up at once. */
export function followStreams(
  kind: 'WriteStream' | 'ReadStream',
  { patches, callers, openFiles }: { patches: Patches; callers: Callers<Agent>; openFiles: OpenFiles },
): void {
  const prototype = baseOf(fs[kind].prototype);
  const real = Reflect.get(prototype, '_construct') as Call;

  /** Otherwise "finish" would come before the file had its content, or before its refusal. */
  function proposeBeforeFinish(stream: FileStream): void {
    if (kind !== 'WriteStream' || '_final' in stream) return;
    const final = (done: (error?: unknown) => void) =>
      void openFiles.flush(stream.fd ?? -1).then(() => done(), done);
    give(stream, '_final', final);
  }

  function get(this: FileStream): Call {
    if (openFiles.has(this.fd)) proposeBeforeFinish(this);
    if (this.fd !== null) return real;
    const caller = callers.behind([fs[`create${kind}`], fs[kind]], get) ?? OTHER;
    const construct: Call = (...args) => callers.as(caller, () => real.apply(this, args));
    if (caller !== OTHER) proposeBeforeFinish(this);
    give(this, '_construct', construct);
    return construct;
  }

  patches.define(prototype, '_construct', {
    get,
    set(this: object, value: unknown) {
      give(this, '_construct', value);
    },
  });
}
