/** The remote copy keeps this machine's paths. A drive becomes a top folder, as it is in Git Bash. */
export function toRemote(path: string, platform = process.platform): string {
  if (platform !== 'win32') return path;
  return path.replace(/^([A-Za-z]):/, (_, drive: string) => `/${drive.toLowerCase()}`).replaceAll('\\', '/');
}

export function toLocal(path: string, platform = process.platform): string {
  // These are links on macOS, and paths are judged with links resolved.
  if (platform === 'darwin') return path.replace(/^\/(tmp|var|etc)(?=\/|$)/, '/private/$1');
  if (platform !== 'win32') return path;
  return path
    .replace(/^\/([a-z])(\/|$)/, (_, drive: string) => `${drive.toUpperCase()}:/`)
    .replaceAll('/', '\\');
}

/** A network share's path would not come back as it went. */
export const canBeMirrored = (path: string, platform = process.platform): boolean =>
  platform !== 'win32' || /^[A-Za-z]:/.test(path);

/** Windows spells it `Path`. */
export const searchPathOf = (env: Record<string, string>): string => env.PATH ?? env.Path ?? '';
