const DRIVE = /^[a-z]:[\\/]/i;
const UNC = /^[\\/]([\\/]|\?\?)/;
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)/i;

/** Leaves out wildcards, list separators and the `~` of HOME and of short names. */
const LITERAL_NAME = /^[\p{L}\w .@()-]*$/u;

/** Whether a path is on a local drive: not a share, a provider such as `env:`, or a file's stream. */
export const isLocal = (path: string): boolean => !UNC.test(path) && !path.replace(DRIVE, '').includes(':');

/** Whether a path names one local file or folder, by the name that the policy would know it by. */
export const isExact = (path: string): boolean =>
  path !== '' && isLocal(path) && path.replace(DRIVE, '').split(/[\\/]/).every(isExactName);

/** Windows drops a final dot or space, so `.env.` would open `.env`. */
const isExactName = (name: string): boolean =>
  name === '.' || name === '..' || (LITERAL_NAME.test(name) && !/^ |[. ]$/.test(name) && !DEVICE.test(name));

/** `path` as seen from `folder`, with forward slashes, which every platform understands. */
export function inFolder(folder: string, path: string): string {
  const standsAlone = folder === '' || DRIVE.test(path) || /^[\\/]/.test(path);
  return (standsAlone ? path : `${folder}/${path}`).replaceAll('\\', '/');
}
