// eslint-disable-next-line no-restricted-imports -- It does no I/O, and nothing else can interrupt a regular expression.
import { createContext, Script, type Context } from 'node:vm';

const LIMIT_MS = 250;

let runner: { script: Script; context: Context } | undefined;

/** Runs pure work that an agent's pattern could make endless. Undefined if it throws or takes too long. */
export function withinTimeLimit<T>(work: () => T): T | undefined {
  runner ??= { script: new Script('work()'), context: createContext() };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: LIMIT_MS }) as T;
  } catch {
    return undefined;
  } finally {
    runner.context.work = undefined;
  }
}
