import { getServers } from 'node:dns';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gitFolderOf } from '../../core/git/folder';
import { isLoopback } from '../../core/policy/hosts';
import { startsLastingProcess } from '../../core/sandbox/lasting';
import { mountAt, type FileRules, type Level, type Profile } from '../../core/sandbox/profile';
import { NO_GIT_UPKEEP, QUIET_TOOLS } from '../../core/sandbox/tools';
import { contentOf, namesIn } from '../../platform/files';
import { resolvePath } from '../../platform/resolve-path';
import { fieldsOf, type Entry, type Field } from '../../sandbox/linux/channel';
import { ownNamespace } from '../../sandbox/linux/processes';
import type { Stage } from '../../sandbox/linux/stage';
import { NEAR_SERVER } from '../../sandbox/relay/names';
import type { Secrets } from './secrets';
import type { StandIns } from './stand-ins';

const LOG = /\.(log|out)$/;
/** In a stage an open log is a mount of its own, which cannot be removed or renamed. */
const TIDIES = /\b(rm|mv|unlink|delete|\w*clean|clear)\b/;
/** Editors keep these open, and no command shares them. */
const PRIVATE = /\.sw[a-p]$|\.lock$|\.pid$/;
const SSH_INCLUDES = '/etc/ssh/ssh_config.d';

function scriptsAt(folder: string): Record<string, unknown> {
  try {
    return {
      ...(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { scripts?: object }).scripts,
    };
  } catch {
    return {};
  }
}

export const showsLastingProcess = (command: string, cwd: string): boolean =>
  startsLastingProcess(command, scriptsAt(cwd));

/** The workspace's files that another process is writing. Landing would replace them under it. */
export function sharedFiles(
  command: string,
  openForWriting: readonly string[],
  isScratch: (path: string) => boolean,
): { logs: string[]; others: string[] } {
  const open = openForWriting.filter((path) => !gitFolderOf(path) && !PRIVATE.test(path));
  const logs = open.filter((path) => LOG.test(path) && !isScratch(path));
  const others = open.filter((path) => !LOG.test(path));
  return TIDIES.test(command) ? { logs: [], others: [...others, ...logs] } : { logs, others };
}

export interface WrapperSetup {
  levels: Level[];
  profile: Profile;
  stage: Stage;
  standIns: StandIns;
  secrets: Secrets;
  /** Files of Firebreak's own that no command may read. */
  keys: string[];
  mark: number;
  /** The program that runs the command, unless the wrapper is given one. */
  shell: string;
  /** The user namespace that earlier commands share. */
  namespace?: string;
}

/** Prepares the stage, and gives the entries that wrapper/confine.pl reads. */
export function setUpWrapper({
  levels,
  profile,
  stage,
  standIns,
  secrets,
  keys,
  mark,
  shell,
  namespace,
}: WrapperSetup): Field[] {
  const empty = join(stage.folder, 'empty');
  mkdirSync(empty, { recursive: true });
  const settings = [...ownedSshIncludes(stage), ...resolverSettings(stage)];
  const entriesOf = (level: string, { mounts, zones }: FileRules): Entry[] => [
    ...[
      ...mounts.map(({ path, kind }): Field[] => {
        if (kind === 'empty') return [path, 'read-only', empty];
        return [path, kind, kind === 'overlay' ? stage.folderOf(path) : path];
      }),
      ...settings,
    ].map((mount): Entry => [`${level}-mount`, ...mount]),
    ...zones.map((zone): Entry => [`${level}-zone`, ...zone]),
  ];
  const entries = entriesOf('fenced', profile.fenced);
  if (profile.staged && levels.includes('staged')) {
    stage.create();
    entries.push(...entriesOf('staged', profile.staged));
    for (const [path, text] of secrets.credentials) {
      const inOverlay = mountAt(path, profile.staged)?.kind === 'overlay';
      const file = standIns.plant(path, text, inOverlay);
      if (!inOverlay) entries.push(['staged-mount', path, 'direct', file], ['staged-zone', path, 'ask']);
    }
    // The overlay changes what stat says, so Git would otherwise rewrite its index at every status.
    entries.push(['variable', 'GIT_OPTIONAL_LOCKS', '0']);
    // What Git starts in the background would go on in the stage, and land half done.
    entries.push(['variable', 'GIT_CONFIG_PARAMETERS', NO_GIT_UPKEEP]);
  }
  const all: Entry[] = [
    ...entries,
    ...levels.map((level): [string, Field] => ['level', level]),
    ...[...secrets.credentials.keys(), ...keys].map((path): [string, Field] => ['unreadable', path]),
    ...outputEntries(secrets),
    ['shell', shell],
    ['network', ownNamespace('net')],
    ['mounts', ownNamespace('mnt')],
    ['namespace', namespace ?? ''],
    ['mark', mark],
  ];
  return fieldsOf(all);
}

/** What every wrapper masks, and the variables that keep tools quiet. */
export const outputEntries = ({ masks }: Secrets): Entry[] => [
  ...[...masks].map(([form, mask]): Entry => ['mask', Buffer.from(form, 'latin1'), mask]),
  ...Object.entries(QUIET_TOOLS).map((variable): Entry => ['variable', ...variable]),
];

/** In a user namespace root's files seem to be nobody's, and SSH then refuses its own included settings. */
function ownedSshIncludes(stage: Stage): Field[][] {
  if (process.getuid?.() === 0 || !namesIn(SSH_INCLUDES)?.length) return [];
  const copy = join(stage.folder, 'ssh');
  try {
    cpSync(SSH_INCLUDES, copy, { recursive: true, dereference: true });
    return [[SSH_INCLUDES, 'read-only', copy]];
  } catch {
    // What the user cannot read, SSH cannot either.
    return [];
  }
}

function resolverSettings(stage: Stage): Field[][] {
  const real = resolvePath('/etc/resolv.conf');
  const text = contentOf(real)?.toString();
  if (text === undefined || getServers().every(isLoopback)) return [];
  const copy = join(stage.folder, 'resolv.conf');
  writeFileSync(copy, `nameserver ${NEAR_SERVER}\n${text}`);
  return [[real, 'read-only', copy]];
}
