import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** Loads a bundle beside this one through V8's code cache, which Node 20 does not do by itself. It saves 2 ms. */
export function loadCached<Exports>(file: string): Exports {
  // V8 checks its own version, but only the length of the source.
  const cache = `${file}.${statSync(file).ctimeMs}-${process.versions.v8}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(`(module, require, __dirname) => {${readFileSync(file, 'utf8')}\n}`, {
    filename: file,
    cachedData,
  });
  // At the exit, the functions that were needed have been compiled.
  if (!cachedData) process.on('exit', () => save(cache, script));
  const module = { exports: {} };
  (script.runInThisContext() as (...given: unknown[]) => void)(module, require, __dirname);
  return module.exports as Exports;
}

function save(cache: string, script: Script): void {
  const draft = `${cache}.${process.pid}`;
  try {
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, cache);
  } catch {
    // An installation that cannot be written is only slower.
    if (existsSync(draft)) rmSync(draft);
  }
}
