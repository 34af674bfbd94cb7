import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { innermost, isInside } from '../../core/paths';
import type { Roots } from '../../core/policy/classify';
import { namesIn, statOf } from '../../platform/files';
import type { Layer, Layout } from './protocol';

/** The fork has its own of these. */
const REPLACED = new Set(['/proc', '/dev', '/run', '/lost+found']);
/** These hold programs, not sockets, and an overlay would only slow them down. */
const SYSTEM = /^\/(usr|etc|s?bin|lib\w*|sys|snap)$/;
const MAX_LAYERS = 200;

export function mountPoints(mountinfo = readFileSync('/proc/self/mountinfo', 'utf8')): string[] {
  return mountinfo
    .split('\n')
    .flatMap((line) => line.split(' ')[4] ?? [])
    .map((path) =>
      path.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(parseInt(code, 8))),
    );
}

/**
 * The workspace, HOME and the temp folders get writable overlays. The rest of the machine is read-only, and
 * also behind overlays where possible, because a socket under a mere bind can still be connected to.
 */
export function planLayout({ roots, home, temps, stateHome }: Roots, mounts: readonly string[]): Layout {
  const layout: Layout = { layers: [], binds: [], links: [] };
  const holdsMount = (folder: string) => mounts.some((mount) => mount !== folder && isInside(mount, folder));
  const areas = [...new Set([...roots, home, ...temps])].filter(
    (area) => area !== '/' && !isInside(area, '/dev') && statOf(area)?.isDirectory(),
  );
  const writable = areas.filter(
    (area) =>
      !innermost(
        area,
        areas.filter((other) => other !== area),
      ),
  );

  const cover = (path: string, isWritable: boolean, depth: number) => {
    const stats = statOf(path);
    if (!stats?.isDirectory() || isInside(path, stateHome) || (!isWritable && writable.includes(path)))
      return;
    const layer: Layer = { path, writable: isWritable, identity: `${stats.dev}:${stats.ino}:${stats.mode}` };
    const matters =
      isWritable &&
      areas.some((area) => isInside(area, path) || (isInside(path, area) && roots.includes(area)));
    if (!matters && layout.layers.length >= MAX_LAYERS) return void layout.binds.push(path);
    if (!holdsMount(path)) return void layout.layers.push(layer);
    if (!isWritable && depth > 0) return void layout.binds.push(path);
    layout.layers.push({ ...layer, rebuilt: true });
    for (const name of namesIn(path) ?? []) cover(join(path, name), isWritable, depth + 1);
  };

  for (const path of (namesIn('/') ?? []).map((name) => `/${name}`).filter((top) => !REPLACED.has(top))) {
    if (statOf(path)?.isSymbolicLink()) layout.links.push([path, readlinkSync(path)]);
    else if (SYSTEM.test(path)) layout.binds.push(path);
    else if (namesIn(path)?.length) cover(path, false, 0);
  }
  for (const area of writable) cover(area, true, 0);
  return layout;
}
