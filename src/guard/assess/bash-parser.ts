import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Language, Parser } from 'web-tree-sitter';

let loading: Promise<Parser> | undefined;

/** The bundle has its WebAssembly beside it; run from source, the packages have it. */
function wasm(packageName: string): string {
  const bundled = join(__dirname, `${packageName}.wasm`);
  return existsSync(bundled)
    ? bundled
    : join(__dirname, '..', '..', '..', 'node_modules', packageName, `${packageName}.wasm`);
}

export function bashParser(): Promise<Parser> {
  return (loading ??= Parser.init({ locateFile: () => wasm('web-tree-sitter') }).then(async () =>
    new Parser().setLanguage(await Language.load(wasm('tree-sitter-bash'))),
  ));
}
