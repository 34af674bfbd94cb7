import { OTHER, type Callers } from './callers';
import type { Call, Patches } from './patches';
import { FILE_FUNCTIONS } from './stand-ins';

type Exports = Record<string | symbol, unknown>;

/** An extension that has been given proxies. */
interface Holder {
  folder: string;
  /** Its proxies and tagged functions, by what each stands for. */
  swaps: Map<unknown, object>;
  /** The stack has lately shown that its tags are right. */
  isTrusted: boolean;
  /** A guarded extension has called one of its functions, so they will never again say who is calling. */
  isShared: boolean;
}

const fs = process.getBuiltinModule('node:fs');

/** One look in this time costs heavy work little, and finds out an agent that has been handed a tagged function. */
const TRUST_MS = 100;

/**
 * Gives each unguarded extension that requires `fs` a proxy of it, whose functions are tagged with that extension.
 * Its heavy work then needs almost no look at the stack. A call that comes any other way is looked at, so load order
 * changes only speed.
 */
export class FsProxies<Agent extends object> {
  private readonly byFolder = new Map<string, Holder>();
  private readonly untagged = new WeakMap<object, unknown>();
  /** A function that an extension puts in their place later must keep its identity, so only these are tagged. */
  private readonly originals = new Map<unknown, [name: string, real: unknown][]>();

  constructor(
    private readonly callers: Callers<Agent>,
    private readonly isOn: () => boolean,
  ) {}

  install(patches: Patches): void {
    for (const exports of [fs, fs.promises])
      this.originals.set(
        exports,
        FILE_FUNCTIONS.map((name) => [name, Reflect.get(exports, name)]),
      );
    const swap = this.swap.bind(this);
    patches.wrap(process.getBuiltinModule('node:module'), '_load', (real) => {
      const load: Call = function (...args) {
        return swap(real.apply(this, args), load);
      };
      return load;
    });
  }

  /** Any holder may be guarded by now. */
  distrust(): void {
    for (const holder of this.byFolder.values()) holder.isTrusted = false;
  }

  private isUnguarded(folder: string): boolean {
    return this.callers.stack.ownerAt(folder) === OTHER;
  }

  private swap(loaded: unknown, load: Call): unknown {
    const folder = this.originals.has(loaded) && this.isOn() && this.callers.stack.requirerOf(load);
    if (!folder || !this.isUnguarded(folder)) return loaded;
    return (this.byFolder.get(folder) ?? this.addHolder(folder)).swaps.get(loaded);
  }

  private addHolder(folder: string): Holder {
    const holder: Holder = { folder, swaps: new Map(), isTrusted: false, isShared: false };
    const { swaps } = holder;
    for (const [module, functions] of this.originals) {
      const exports = module as Exports;
      swaps.set(exports, this.proxyOf(exports, swaps));
      for (const [name, real] of functions)
        if (typeof real === 'function') swaps.set(real, this.tag(holder, exports, name, real as Call));
    }
    for (const [real, own] of swaps) this.untagged.set(own, real);
    this.byFolder.set(folder, holder);
    return holder;
  }

  /** Changes go through to the shared module, as they would without a proxy, and leave no tag there. */
  private proxyOf(module: Exports, swaps: Holder['swaps']): Exports {
    return new Proxy(module, {
      get: (exports, name) => {
        const value = exports[name];
        const own = swaps.get(value);
        // A proxy may not show another value for a property that has been frozen.
        return own && Reflect.getOwnPropertyDescriptor(exports, name)?.configurable ? own : value;
      },
      getOwnPropertyDescriptor: (exports, name) => {
        const found = Reflect.getOwnPropertyDescriptor(exports, name);
        if (found?.configurable && swaps.has(found.value)) found.value = swaps.get(found.value);
        return found;
      },
      defineProperty: (exports, name, given) => {
        // Asked now, since a patch may be undone before the next look.
        if (this.callers.standIns.check()) this.distrust();
        const real = given.configurable !== false && this.untagged.get(given.value as object);
        return Reflect.defineProperty(exports, name, real ? { ...given, value: real } : given);
      },
    });
  }

  private tag(holder: Holder, exports: Exports, name: string, real: Call): Call {
    const { callers } = this;
    const earnsTrust = () => this.earnsTrust(holder, tagged);
    const tagged: Call = function (...args) {
      if (callers.isInCall) return real.apply(this, args);
      // It may be inside a function that its holder has put in place for everybody.
      const isPatched = exports[name] !== real;
      if (!isPatched && (holder.isTrusted || earnsTrust())) return callers.callAs(OTHER, real, this, args);
      const standIns = isPatched ? [exports[name]] : [];
      return callers.callThrough({ standIns, wrapper: tagged }, real, this, args);
    };
    return Object.defineProperties(tagged, Object.getOwnPropertyDescriptors(real));
  }

  private earnsTrust(holder: Holder, tagged: Call): boolean {
    const { callers } = this;
    if (!this.isOn() || holder.isShared || callers.standIns.check() || !this.isUnguarded(holder.folder))
      return false;
    const caller = callers.of(tagged);
    holder.isShared = typeof caller === 'object';
    holder.isTrusted = caller === OTHER;
    if (holder.isTrusted) setTimeout(() => (holder.isTrusted = false), TRUST_MS).unref();
    return holder.isTrusted;
  }
}
