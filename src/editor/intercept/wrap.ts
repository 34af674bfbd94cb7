import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { editInternalsProblem } from './edit-steps';
import type { GuardedEdits } from './edits';
import type { GuardedTerminals } from './terminals';

type Api = typeof vscode;
type Members = Record<string, unknown>;
type Call = (...args: unknown[]) => unknown;

const KNOWN_FILE_CALLS = ['stat', 'readDirectory', 'readFile', 'isWritableFileSystem'];

/** VS Code picks the API object by the path of the module that asks for it, which must exist. */
const apiAt = (file: string): Api => createRequire(file)('vscode') as Api;

/** The extension's own `vscode` object. Throws the reason when changing that would not intercept it. */
export function apiOf(extension: vscode.Extension<unknown>): Api {
  const { main, type } = extension.packageJSON as { main?: string; type?: string };
  if (!main) throw new Error('It has no code that runs in this extension host.');
  if (main.endsWith('.mjs') || (type === 'module' && !main.endsWith('.cjs')))
    throw new Error("It is an ES module, and Firebreak cannot reach an ES module's copy of the VS Code API.");
  const problem = editInternalsProblem();
  if (problem) throw new Error(problem);
  const api = apiAt(join(extension.extensionPath, 'package.json'));
  if (api.workspace === vscode.workspace)
    throw new Error("It shares Firebreak's own copy of the VS Code API.");
  // Modules that belong to no known extension all get one spare object.
  if (api === apiAt(process.execPath))
    throw new Error('VS Code did not hand over its copy of the API. Reload the window.');
  return api;
}

/** Puts the guard into an extension's API object. While `isGuarded` is false, every call goes straight through. */
export function wrap(
  api: Api,
  edits: GuardedEdits,
  terminals: GuardedTerminals,
  isGuarded: () => boolean,
): void {
  const { workspace, window } = api;
  const { applyEdit, fs } = workspace;
  const createTerminal = window.createTerminal as Parameters<GuardedTerminals['create']>[0];
  const allTerminals = getterOf(window, 'terminals');
  const activeTerminal = getterOf(window, 'activeTerminal');

  const writes = edits.fileSystem(fs);
  const unknown = Object.keys(fs).find((name) => !(name in writes) && !KNOWN_FILE_CALLS.includes(name));
  if (unknown) throw new Error(`This VS Code has workspace.fs.${unknown}, which Firebreak does not know.`);
  const guardedFs: Members = { ...fs };
  for (const [name, guarded] of Object.entries(writes) as [string, Call][]) {
    const real = guardedFs[name] as Call;
    guardedFs[name] = (...args: unknown[]) => (isGuarded() ? guarded : real)(...args);
  }

  replace(workspace, 'fs', Object.freeze(guardedFs));
  replace(workspace, 'applyEdit', (...args: Parameters<typeof applyEdit>) =>
    isGuarded() ? edits.applyEdit(applyEdit, ...args) : applyEdit(...args),
  );
  replace(window, 'createTerminal', terminals.create.bind(terminals, createTerminal));
  Object.defineProperties(window, {
    terminals: { get: () => allTerminals().map((terminal) => terminals.terminal(terminal)) },
    activeTerminal: { get: () => terminals.payload(activeTerminal()) },
  });
  for (const name of Object.keys(window).filter((key) => /^onDid.*Terminal/.test(key))) {
    const event = (window as Members)[name] as vscode.Event<unknown>;
    const guarded: vscode.Event<unknown> = (listener, self, disposables) =>
      event((payload): unknown => listener.call(self, terminals.payload(payload)), undefined, disposables);
    replace(window, name, guarded);
  }
}

function getterOf<T extends object, K extends keyof T & string>(owner: T, name: K): () => T[K] {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.get || !descriptor.configurable)
    throw new Error(`This VS Code does not let ${name} be wrapped.`);
  return descriptor.get.bind(owner);
}

/** Plain assignment to a getter fails silently, so this defines the member and reads it back. */
function replace(owner: object, name: string, value: unknown): void {
  Reflect.defineProperty(owner, name, { value, writable: true });
  if ((owner as Members)[name] !== value) throw new Error(`This VS Code does not let ${name} be wrapped.`);
}
