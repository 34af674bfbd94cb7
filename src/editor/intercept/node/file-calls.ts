import { codeOf } from '../../../platform/errors';
import { statOf } from '../../../platform/files';
import type { Agent, Deed } from './agent';
import type { Bursts } from './bursts';
import { OTHER, type Callers } from './callers';
import { JUDGES, NEWER_JUDGES, type FileCall, type Judge } from './file-deeds';
import { followStreams } from './file-streams';
import { OpenFiles, readFileUtf8, writeFileUtf8, WRITING } from './open-files';
import { Parking } from './parking';
import { bindingOf, type Call, type Patches } from './patches';
import { Trees } from './trees';

/** A callback's request. Node gives the binding one of these, its mark for a promise, or neither. */
interface Request {
  oncomplete(error: unknown, result?: unknown): void;
}

const fs = process.getBuiltinModule('node:fs');
const { O_CREAT, O_EXCL, O_RDWR } = fs.constants;
/** Windows has no such flag. */
const NO_LINK = process.platform === 'win32' ? 0 : fs.constants.O_NOFOLLOW;

const isLink = (error: unknown): boolean => codeOf(error) === 'ELOOP';

/** Sends guarded extensions' file calls to their judges. It wraps the binding, so every form of a call arrives. */
export class FileCalls {
  private readonly binding = bindingOf('fs');
  private readonly parking = new Parking();
  private readonly openFiles = new OpenFiles();
  private readonly trees: Trees;

  constructor(
    private readonly callers: Callers<Agent>,
    private readonly mayBeSecret: (path: string) => boolean,
    private readonly bursts: Bursts,
  ) {
    this.trees = new Trees(callers);
  }

  get hasOpenFiles(): boolean {
    return !this.openFiles.isEmpty;
  }

  install(patches: Patches): void {
    const { binding, openFiles } = this;
    const newer = Object.entries(NEWER_JUDGES).filter(([name]) => name in binding);
    for (const [name, judge] of [...Object.entries(JUDGES), ...newer]) this.guard(patches, name, judge);
    patches.wrap(binding, 'writeFileUtf8', (real) => {
      const wrapper: Call = (...given) =>
        this.callers.known === OTHER || typeof given[0] === 'number'
          ? real.apply(binding, given)
          : this.openToWrite(wrapper, writeFileUtf8, real, given, 2);
      return wrapper;
    });
    const openHandle = (call: FileCall) => (args: unknown[]) => call.real([...args, binding.kUsePromises]);
    this.guardOpening(patches, 'readFileUtf8', readFileUtf8);
    this.guardOpening(patches, 'open', (call) => openFiles.opening(call, call.real));
    this.guardOpening(patches, 'openFileHandle', (call) => openFiles.opening(call, openHandle(call)));
    patches.wrap(binding, 'close', (real) => (...args) => {
      if (!openFiles.has(args[0])) return real.apply(binding, args);
      const { agent, deed } = openFiles.closing(args[0] as number);
      real.call(binding, args[0]);
      return this.answer(agent, deed, args.at(-1));
    });
    const parts = { patches, callers: this.callers, openFiles };
    for (const kind of ['WriteStream', 'ReadStream'] as const) followStreams(kind, parts);
    this.trees.follow(patches);
  }

  private guard(patches: Patches, name: string, judge: Judge): void {
    const { binding, bursts, callers } = this;
    patches.wrap(binding, name, (real) => {
      const wrapper: Call = (...given) =>
        callers.known === OTHER || bursts.spares(name, given[0], given[1])
          ? real.apply(binding, given)
          : this.judge(wrapper, judge, real, given, name);
      return wrapper;
    });
  }

  /**
   * A look at the stack costs about as much as a read, so a read of an ordinary name goes ahead without one. It may not
   * follow a link, which could lead to a secret. Only when that fails is it looked into.
   */
  private guardOpening(patches: Patches, name: string, judge: Judge): void {
    const { binding, callers, parking } = this;
    patches.wrap(binding, name, (real) => {
      const wrapper: Call = (...given) => {
        // By index, since every extension's reads come this way.
        const path = given[0];
        const flags = given[1] as number;
        const form = given[3];
        if (callers.known === OTHER || typeof path === 'number') return real.apply(binding, given);
        if (flags & WRITING) return this.openToWrite(wrapper, judge, real, given, 1);
        const file = String(path);
        if (callers.known || this.mayBeSecret(file) || parking.fileOf(file))
          return this.judge(wrapper, judge, real, given);
        if (form === binding.kUsePromises) {
          const onError = (error: unknown) =>
            isLink(error) ? this.judge(onError, judge, real, given) : rethrow(error);
          return (real.call(binding, path, flags | NO_LINK, given[2], form) as Promise<unknown>).catch(
            onError,
          );
        }
        // By the time that a callback hears of a link, no frame tells whose it is.
        if (form) return this.judge(wrapper, judge, real, given);
        try {
          given[1] = flags | NO_LINK;
          return real.apply(binding, given);
        } catch (error) {
          given[1] = flags;
          return isLink(error) ? this.judge(wrapper, judge, real, given) : rethrow(error);
        }
      };
      return wrapper;
    });
  }

  /** In a burst, only a new file is made without a look. `flagsAt` is the place of the flags among the arguments. */
  private openToWrite(
    wrapper: unknown,
    judge: Judge,
    real: Call,
    given: unknown[],
    flagsAt: number,
  ): unknown {
    const { binding } = this;
    const { newFiles } = this.bursts;
    const path = given[0] as string;
    const flags = given[flagsAt] as number;
    const form = given[given.length - 1];
    const mayFind = flags & O_CREAT && !(flags & O_RDWR) && newFiles.mayOpen(path);
    if (!mayFind) return this.judge(wrapper, judge, real, given, 'open');
    // By the time that a call which waits has failed, no frame may tell whose it is.
    if (typeof form !== 'number' && (form === binding.kUsePromises || this.isRequest(form))) {
      const stats = statOf(path);
      if (!stats) newFiles.noteMade(path);
      if (!stats || (mayFind === 'file' && stats.isFile())) return real.apply(binding, given);
    } else {
      try {
        const result = real.apply(
          binding,
          given.with(flagsAt, flags | (mayFind === 'file' ? NO_LINK : O_EXCL)),
        );
        newFiles.noteMade(path);
        return result;
      } catch (error) {
        if (!isLink(error) && codeOf(error) !== 'EEXIST') throw error;
      }
    }
    newFiles.noteOverwriting();
    return this.judge(wrapper, judge, real, given, 'open');
  }

  /**
   * Makes the call that `wrapper` was given, through the guard if it is a guarded extension's and must go there.
   * `write` is its name, if it changes something.
   */
  private judge(wrapper: unknown, judge: Judge, real: Call, given: unknown[], write?: string): unknown {
    const { binding, callers, parking, trees } = this;
    const form = given.at(-1);
    const canWait = form === binding.kUsePromises || this.isRequest(form);
    const agent = callers.of(wrapper, canWait ? trees.beginnerOf(given) : undefined);
    if (!agent || agent === OTHER) {
      if (write) this.bursts.noteOthers(write, given, agent === OTHER);
      return real.apply(binding, given);
    }
    const args = canWait ? given.slice(0, -1) : given;
    const call: FileCall = {
      agent,
      args,
      parking,
      canWait,
      real: (own = args) => real.apply(binding, own),
      // A route ends at the agent's first frame, which may be that of its own stand-in for `rmdir`.
      removesTree: () =>
        [wrapper, fs.rmdir, fs.rmdirSync]
          .flatMap((entry) => callers.route(entry))
          .some((frame) => frame.includes('fs/rimraf')),
    };
    let deed: Deed | undefined;
    try {
      deed = callers.as(OTHER, () => judge(call));
    } catch (error) {
      deed = { work: () => rethrow(error) };
    }
    return deed ? this.answer(agent, deed, form) : real.apply(binding, given);
  }

  private isRequest(form: unknown): form is Request {
    return form instanceof (this.binding.FSReqCallback as new () => Request);
  }

  private answer(agent: Agent, deed: Deed, form: unknown): unknown {
    // After a long wait for review the agent is at work again, and what was done for it began no burst.
    const carryOut = () => agent.carryOut(deed).finally(() => this.bursts.noteAgent());
    return this.callers.as(OTHER, () => {
      if (form === this.binding.kUsePromises) return carryOut();
      if (!this.isRequest(form)) return agent.carryOutNow(deed);
      // On a tick of its own, so that what the callback throws is no promise's rejection.
      const complete = (...outcome: [unknown, unknown?]) =>
        process.nextTick(() => form.oncomplete(...outcome));
      carryOut().then((result) => (result === undefined ? complete(null) : complete(null, result)), complete);
      return undefined;
    });
  }
}

function rethrow(error: unknown): never {
  throw error;
}
