import { OTHER, type Callers } from './callers';
import type { Call, Patches } from './patches';

type Exports = Record<string | symbol, unknown>;

/** One extension's proxies and tagged functions, by what each stands for. */
type Swaps = Map<unknown, object>;

interface Holder {
  folder: string;
  /** When the stack last bore its tags out. */
  checkedAt?: number;
  /** A guarded extension has called one of its functions, so they no longer say who is calling. */
  isShared?: true;
}

const fs = process.getBuiltinModule('node:fs');

/** Each reaches the binding before it returns. `cp` is left out, since it runs its caller's filter meanwhile. */
const TAGGED = [
  ...['open', 'readFile', 'writeFile', 'appendFile', 'truncate', 'copyFile', 'rename', 'chmod'],
  ...['mkdir', 'mkdtemp', 'link', 'symlink', 'unlink', 'rmdir', 'rm'],
]
  .flatMap((name) => [name, `${name}Sync`])
  .concat('createReadStream', 'createWriteStream');

const CHECK_EVERY_MS = 10;

/**
 * Gives each unguarded extension that requires `fs` a proxy of it, whose functions are tagged with that extension.
 * Its heavy work then needs almost no look at the stack. A call that comes any other way is looked at, so load order
 * changes only speed.
 */
export class FsProxies<Agent extends object> {
  private readonly byFolder = new Map<string, Swaps>();
  private readonly untagged = new WeakMap<object, unknown>();
  /** A function that is put in their place later must keep its identity, so only these are tagged. */
  private readonly originals = new Map<unknown, [name: string, real: unknown][]>(
    [fs, fs.promises].map((exports) => [exports, TAGGED.map((name) => [name, Reflect.get(exports, name)])]),
  );

  constructor(
    private readonly callers: Callers<Agent>,
    private readonly isOn: () => boolean,
  ) {}

  install(patches: Patches): void {
    const swap = this.swap.bind(this);
    patches.wrap(process.getBuiltinModule('node:module'), '_load', (real) => {
      const load: Call = function (...args) {
        return swap(real.apply(this, args), load);
      };
      return load;
    });
  }

  private swap(loaded: unknown, load: Call): unknown {
    const folder = this.originals.has(loaded) && this.isOn() && this.callers.requirerOf(load);
    if (!folder || !this.callers.isUnguarded(folder)) return loaded;
    if (!this.byFolder.has(folder)) this.byFolder.set(folder, this.swapsFor({ folder }));
    return this.byFolder.get(folder)!.get(loaded);
  }

  private swapsFor(holder: Holder): Swaps {
    const swaps: Swaps = new Map();
    for (const [module, functions] of this.originals) {
      const exports = module as Exports;
      swaps.set(exports, this.proxyOf(exports, swaps));
      for (const [name, real] of functions)
        if (typeof real === 'function') swaps.set(real, this.tag(holder, exports, name, real as Call));
    }
    for (const [real, own] of swaps) this.untagged.set(own, real);
    return swaps;
  }

  /** Changes go through to the shared module, as they would without a proxy, and leave no tag there. */
  private proxyOf(module: Exports, swaps: Swaps): Exports {
    // A proxy may not show another value for a property that has been frozen.
    const describe = (exports: Exports, name: string | symbol) => {
      const found = Reflect.getOwnPropertyDescriptor(exports, name);
      if (found?.configurable && swaps.has(found.value)) found.value = swaps.get(found.value);
      return found;
    };
    return new Proxy(module, {
      get: (exports, name) => {
        const value = exports[name];
        const own = swaps.get(value);
        return own && Reflect.getOwnPropertyDescriptor(exports, name)?.configurable ? own : value;
      },
      getOwnPropertyDescriptor: describe,
      defineProperty: (exports, name, given) => {
        const real = given.configurable !== false && this.untagged.get(given.value as object);
        return Reflect.defineProperty(exports, name, real ? { ...given, value: real } : given);
      },
    });
  }

  private tag(holder: Holder, exports: Exports, name: string, real: Call): Call {
    const { callers, isOn } = this;
    const callerOf = () => {
      const now = Math.floor(Date.now() / CHECK_EVERY_MS);
      const present = exports[name];
      // It may be inside a function that its holder has put in place for everybody.
      if (present !== real) return callers.behind([present], tagged);
      if (now === holder.checkedAt && !holder.isShared && callers.isUnguarded(holder.folder)) return OTHER;
      const caller = callers.of(tagged);
      if (caller && caller !== OTHER) holder.isShared = true;
      holder.checkedAt = now;
      return caller;
    };
    const tagged: Call = function (...args) {
      if (!isOn() || callers.isKnown) return real.apply(this, args);
      return callers.as(callerOf(), () => real.apply(this, args));
    };
    return Object.defineProperties(tagged, Object.getOwnPropertyDescriptors(real));
  }
}
