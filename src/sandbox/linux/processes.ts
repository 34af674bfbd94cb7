import { randomInt } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { innermost } from '../../core/paths';
import { namesIn, pathOf } from '../../platform/files';
import { allProcesses, orNothing } from '../../platform/open-files';

const textOf = (path: string) => orNothing(() => readFileSync(path, 'latin1')) ?? '';
const linkAt = (path: string) => orNothing(() => pathOf(readlinkSync(path, 'buffer'))) ?? '';

/** The number that every process of one confined command carries: see wrapper/Family.pm. */
export const newMark = (): number => randomInt(1e12, 1e13);

export const hasMark = (pid: number | string, mark: number | string): boolean =>
  new RegExp(`^Max file locks +\\d+ +${mark} `, 'm').test(textOf(`/proc/${pid}/limits`));

export const isMarked = (pid: number): boolean => hasMark(pid, '\\d{13}');

const descriptorsOf = (pid: string) => orNothing(() => namesIn(`/proc/${pid}/fd`)) ?? [];

/** The files that one confined command's processes hold open. */
export const filesOpenUnder = (mark: number): Set<string> =>
  new Set(
    allProcesses()
      .filter((pid) => hasMark(pid, mark))
      .flatMap((pid) => descriptorsOf(pid).map((descriptor) => linkAt(`/proc/${pid}/fd/${descriptor}`))),
  );

/** For a command whose wrapper was killed, and so could not end it. */
export async function endMarked(
  mark: number,
  isSpared: (pid: string) => boolean = () => false,
): Promise<void> {
  const isAlive = (pid: string) => !/\) Z /.test(textOf(`/proc/${pid}/stat`));
  for (let round = 0; round < 100; round++, await sleep(10)) {
    const marked = allProcesses().filter((pid) => hasMark(pid, mark) && isAlive(pid) && !isSpared(pid));
    if (marked.length === 0) return;
    for (const pid of marked) orNothing(() => process.kill(Number(pid), 'SIGKILL'));
  }
}

/** The wrapper's own processes end by themselves, after saying why. */
export const isWrapper = (pid: string): boolean => textOf(`/proc/${pid}/comm`) === 'confine\n';

/** The files in these folders that a process holds open for writing, if it works there or holds a lock. */
export async function filesOpenForWriting(folders: readonly string[]): Promise<string[]> {
  const locks = await readFile('/proc/locks', 'latin1').catch(() => '');
  const locking = new Set([...locks.matchAll(/ (?:READ|WRITE) +(\d+) /g)].map(([, pid]) => pid));
  const found = allProcesses()
    .filter((pid) => locking.has(pid) || innermost(linkAt(`/proc/${pid}/cwd`), folders))
    .flatMap((pid) =>
      descriptorsOf(pid).flatMap((descriptor) => {
        const path = linkAt(`/proc/${pid}/fd/${descriptor}`);
        if (!innermost(path, folders) || path.endsWith(' (deleted)')) return [];
        const flags = /^flags:\s*(\d+)/m.exec(textOf(`/proc/${pid}/fdinfo/${descriptor}`))?.[1] ?? '0';
        return parseInt(flags, 8) & 3 ? [path] : [];
      }),
    );
  return [...new Set(found)];
}

/** Whether anything listens on a TCP port, in the family of this address or on both. */
export function isListening(address: string, port: number): boolean {
  const row = (host: string) =>
    new RegExp(`: ${host}:${port.toString(16).toUpperCase().padStart(4, '0')} \\S+ 0A `);
  const sixes = textOf('/proc/net/tcp6');
  if (address.includes(':')) return row('\\w+').test(sixes);
  return row('\\w+').test(textOf('/proc/net/tcp')) || row('(0{32}|0{16}FFFF0000\\w{8})').test(sixes);
}

export const ownNamespace = (kind: 'net' | 'mnt'): string => linkAt(`/proc/self/ns/${kind}`);
