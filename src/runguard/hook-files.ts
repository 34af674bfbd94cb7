import { homedir } from 'node:os';
import { basename, dirname, join, parse, resolve } from 'node:path';
import * as listed from '../core/agents/hook-files';
import type { Roots } from '../core/policy/classify';
import { namesIn, statOf } from '../platform/files';
import { resolvePath } from '../platform/resolve-path';

/** A file that an agent or the editor would load for this workspace, whether or not it exists. */
export interface HookFile {
  format: listed.HookFormat;
  /** As its reader names it, and then with links resolved. */
  names: string[];
  /** Its mere arrival is an off switch. */
  shadows: boolean;
  /** The editor's own user settings, which it rewrites whenever the person changes one. */
  isEditors: boolean;
}

export function hookFilesOf({ roots, home }: Roots): HookFile[] {
  // The variables describe this process's own HOME and no other.
  const env = resolvePath(homedir()) === home ? process.env : {};
  const inHome = (name: string) => [
    ...expand(home, name),
    ...Object.entries(listed.CONFIG_HOMES).flatMap(([variable, folder]) => {
      const moved = env[variable];
      return moved && name.startsWith(`${folder}/`)
        ? expand(resolve(moved), name.slice(folder.length + 1))
        : [];
    }),
    ...(env.GEMINI_CLI_HOME && name.startsWith('.gemini/') ? expand(resolve(env.GEMINI_CLI_HOME), name) : []),
  ];
  const folders = new Map<string, string>();
  const found = (listing: typeof listed.HOME_HOOK_FILES, pathsOf: (name: string) => string[]) =>
    Object.entries(listing).flatMap(([name, format]) =>
      pathsOf(name).map((path) => ({
        format,
        names: namesOf(path, folders),
        shadows: name === listed.SHADOWING_FILE,
        isEditors: listing === listed.USER_EDITOR_FILES,
      })),
    );
  const installed = new Map<string, boolean>();
  const isInstalled = (name: string) => {
    const folder = name.replace(/\/(User|Machine)\/.*/, '');
    if (!installed.has(folder)) installed.set(folder, inHome(folder).some(statOf));
    return installed.get(folder);
  };
  return [
    ...found(listed.PROJECT_HOOK_FILES, (name) => roots.flatMap((root) => expand(root, name))),
    ...found(listed.HOME_HOOK_FILES, inHome),
    ...found(listed.USER_EDITOR_FILES, (name) => (isInstalled(name) ? inHome(name) : [])),
    ...found(listed.SYSTEM_HOOK_FILES, (name) => expand(parse(home).root, name).filter(statOf)),
  ];
}

/** `folders` remembers what each folder resolves to, since the files share a few. */
function namesOf(path: string, folders: Map<string, string>): string[] {
  try {
    const folder = folders.get(dirname(path)) ?? resolvePath(dirname(path));
    folders.set(dirname(path), folder);
    const entry = join(folder, basename(path));
    return [...new Set([path, entry, statOf(entry) ? resolvePath(entry) : entry])];
  } catch {
    // A loop of links leads to no other file.
    return [path];
  }
}

function expand(folder: string, name: string): string[] {
  if (!name.includes('*')) return [join(folder, name)];
  const [first = '', ...rest] = name.split('/');
  const pattern = new RegExp(`^${listed.sourceOf(first)}$`);
  const matches = first.includes('*')
    ? (namesIn(folder) ?? []).filter((each) => pattern.test(each))
    : [first];
  return matches
    .map((each) => join(folder, each))
    .flatMap((path) => (rest.length === 0 ? [path] : statOf(path) ? expand(path, rest.join('/')) : []));
}
