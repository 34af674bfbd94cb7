import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../core/paths';
import { ifPresent, UserError } from './errors';
import { resolvePath } from './resolve-path';

/** Names one guard: the folder it looks after and where its state lives. */
export interface Workspace {
  root: string;
  /** `FIREBREAK_HOME`. */
  stateHome: string;
  /** This workspace's own folder inside `stateHome`. */
  stateDir: string;
}

/** FNV-1a, 64 bits. It only names things, and loading node:crypto would slow every hook call. */
export function shortHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, '0');
}

export function defaultStateHome(env: NodeJS.ProcessEnv = process.env): string {
  if (env.FIREBREAK_HOME) return resolve(env.FIREBREAK_HOME);
  if (process.platform === 'win32')
    return join(env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local'), 'firebreak');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', 'firebreak');
  return join(env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'firebreak');
}

const stateDirOf = (stateHome: string, root: string): string =>
  join(stateHome, 'workspaces', shortHash(root));

/** The file that points a further folder of a multi-root workspace at its first one. */
export const aliasFile = (stateHome: string, root: string): string =>
  join(stateHome, 'roots', shortHash(root));

/** Resolves a folder, refusing those that cannot be guarded. */
export function checkedRoot(folder: string, stateHome: string): string {
  const root = ifPresent(() => realpathSync.native(folder));
  if (!root) throw new UserError(`The folder ${folder} does not exist.`);
  if (dirname(root) === root || isInside(resolvePath(homedir()), root)) {
    throw new UserError(
      `Firebreak cannot guard ${root}: your home folder and the folders above it are too broad for a workspace. Open a project folder.`,
    );
  }
  if (isInside(stateHome, root)) {
    throw new UserError(
      `Firebreak's state folder ${stateHome} is inside the workspace. Set FIREBREAK_HOME to a folder outside it.`,
    );
  }
  return root;
}

/** The workspace whose first folder is exactly `folder`. */
export function workspaceAt(folder: string, home = defaultStateHome()): Workspace {
  const stateHome = resolvePath(home);
  const root = checkedRoot(folder, stateHome);
  return { root, stateHome, stateDir: stateDirOf(stateHome, root) };
}

/** The workspace around a folder: the nearest one that Firebreak knows or that is a repository. */
export function workspaceAround(folder: string, home = defaultStateHome()): Workspace {
  const stateHome = resolvePath(home);
  const userHome = resolvePath(homedir());
  for (let at = resolvePath(folder); at !== userHome && at !== dirname(at); at = dirname(at)) {
    const first = ifPresent(() => readFileSync(aliasFile(stateHome, at), 'utf8'));
    if (first && existsSync(first)) return workspaceAt(first, stateHome);
    if (existsSync(stateDirOf(stateHome, at)) || existsSync(join(at, '.git')))
      return workspaceAt(at, stateHome);
  }
  return workspaceAt(folder, stateHome);
}
