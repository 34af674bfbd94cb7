import { accessSync, constants, existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { ancestry, innermost, isInside } from '../../core/paths';
import type { ForkRequest, Privacy, Touched } from '../backend';
import type { Mirror } from './mirror';
import type { Report } from './reply';

const MAX_NAMED = 5;
/** Programs probe these for their own libraries and data, which differ between any two systems. */
const SYSTEM_PROBE = /^\/((usr\/(local\/)?)?(lib\w*|share)|proc|sys|dev)(\/|$)/;

/** Why a run on another machine may not show what the command would do on this one, one clause each. */
export function blindSpots(
  { observation, lacking }: Report,
  request: ForkRequest,
  mirror: Mirror,
  privacy: Privacy,
): string[] {
  const { exitCode, launches, reads, touched = [] } = observation;
  const gaps: string[] = [];
  const launched = new Set(launches.map(({ program }) => basename(program)));
  if (launched.has('git')) gaps.push("it runs Git, and the remote fork has none of Git's history");
  if (launched.has('uname') && process.platform !== 'linux')
    gaps.push('it asks which system it is on, and the remote fork is Linux');
  const isInstalledHere = (name: string) =>
    (request.env.PATH ?? '')
      .split(delimiter)
      .some(
        (folder) => folder && ['', '.exe', '.cmd'].some((ending) => existsSync(join(folder, name + ending))),
      );
  for (const name of lacking.filter(isInstalledHere)) gaps.push(`the remote fork lacks the program ${name}`);

  const unseen = [
    ...reads.filter(({ path }) => mirror.isWithheld(path)),
    ...touched.filter((each) => differsHere(each, request, mirror, privacy)),
  ];
  for (const path of [...new Set(unseen.map((each) => each.path))].slice(0, MAX_NAMED))
    gaps.push(`it looks at ${path}, which is not uploaded`);
  if (exitCode)
    gaps.push(
      `it failed with status ${exitCode}, which the remote fork's different toolchain may have caused`,
    );
  return gaps;
}

/** Whether the command would have met something else at this path on this machine. */
function differsHere(
  { path, how }: Touched,
  { places }: ForkRequest,
  mirror: Mirror,
  privacy: Privacy,
): boolean {
  const { roots, home, temps } = places;
  if (mirror.isFile(path) || !existsSync(path)) return false;
  if (innermost(path, roots)) return how === 'listed' ? mirror.isWithheld(path) : !mirror.has(path);
  if (privacy.classOf(path) === 'scratch' || SYSTEM_PROBE.test(path)) return false;
  if (innermost(path, [home, ...temps])) return true;
  if (how === 'listed')
    return [...ancestry(path)].length <= 2 || [home, ...roots].some((place) => isInside(place, path));
  return [path, dirname(path)].some(isWritable);
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
