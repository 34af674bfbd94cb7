import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isInside } from '../../../core/paths';
import { INCIDENTAL_WRITE } from '../../../core/sandbox/tools';
import { isWritable } from '../../../platform/access';
import { statOf } from '../../../platform/files';
import { resolveEntry, resolvePath } from '../../../platform/resolve-path';
import type { Observation, SandboxRequest } from '../../backend';
import { textOf, type Execution } from './execute';
import { CLEAN_END } from './sandbox';
import type { Stage } from './stage';
import type { Failure } from './trace';

/** What the fork has its own, emptier, version of. */
const REPLACED = /^\/(run|var\/run|dev)\/|^\/[^/]+$/;
const OPTIONAL_SERVICE = /^\/(var\/)?run\/(nscd|systemd|firebreak)\/|^\/dev\/(log|tty)$/;
const NEEDS_ROOT = new Set(['sudo', 'su', 'doas', 'pkexec']);
const SEES_PROCESSES = new Set(['pkill', 'killall', 'pgrep', 'pidof', 'fuser', 'lsof']);

const isRenameAcross = ({ call, error }: Failure) => error === 'EXDEV' && call.startsWith('rename');

/** The folders whose rename failed only because they are in the lower layer. mv copes by itself. */
export function stuckFolders({ trace }: Execution, stage: Stage): string[] {
  return [...trace.failures.values()]
    .filter(isRenameAcross)
    .flatMap(({ paths: [from = '', to = ''], launch }) => {
      const source = resolveEntry(from);
      const sameLayer =
        stage.overlayOf(source) !== undefined &&
        stage.overlayOf(source) === stage.overlayOf(resolveEntry(to));
      return sameLayer &&
        statOf(source)?.isDirectory() &&
        basename(trace.launches[launch]?.program ?? '') !== 'mv'
        ? [source]
        : [];
    });
}

/** Tells the failures that the fork caused from those that the command would also meet for real. */
export function explainFailures(
  execution: Execution,
  stage: Stage,
  { places }: SandboxRequest,
  isRoot: boolean,
): Pick<Observation, 'attempts' | 'gaps'> {
  const { trace, exitCode, cutShort, output } = execution;
  const attempts: Observation['attempts'] = [];
  const gaps = new Set(cutShort ? [cutShort] : []);
  let endedCleanly = false;

  for (const failure of trace.failures.values()) {
    const { error, operations, paths, call } = failure;
    endedCleanly ||= paths[0] === CLEAN_END && failure.launch === 0;
    if (isRenameAcross(failure) && renameWouldWork(paths, stage))
      gaps.add(`the fork could not rename ${paths[0]}`);
    if (error === 'ENOSPC') gaps.add('it wrote more than the fork can hold');
    paths.forEach((named, position) => {
      const intent = operations[position];
      const isPlainMiss = error === 'ENOENT' && !REPLACED.test(named) && !isInside(named, places.stateHome);
      if (
        (isPlainMiss && (!intent || stage.overlayOf(named))) ||
        INCIDENTAL_WRITE.test(named) ||
        (call.startsWith('symlink') && position === 0)
      )
        return;
      const path = intent === 'delete' ? resolveEntry(named) : resolvePath(named);
      const operation = intent && intent !== 'delete' ? (statOf(path) ? 'modify' : 'create') : intent;
      const writable = stage.overlayOf(path) !== undefined && !REPLACED.test(path);
      if (isInside(path, places.stateHome) || (operation === 'delete' && isInside(places.stateHome, path))) {
        if (error !== 'EEXIST') attempts.push({ operation: operation ?? 'read', path });
      } else if (
        ['EOVERFLOW', 'EBUSY'].includes(error) ||
        (isRoot && ['EACCES', 'EPERM'].includes(error) && (operation || call.startsWith('open')))
      ) {
        gaps.add(`the fork could not ${operation ?? 'open'} ${path}, which would work for real`);
      } else if (
        operation &&
        (error === 'EROFS' ||
          (!writable &&
            (['EACCES', 'EPERM', 'EXDEV'].includes(error) ||
              (error === 'ENOENT' && REPLACED.test(path) && existsSync(dirname(path))))))
      ) {
        if (stage.overlayOf(path) && error === 'EXDEV') return;
        attempts.push({ operation, path });
        if (
          places.roots.some((root) => isInside(path, root)) ||
          places.temps.some((temp) => isInside(path, temp))
        )
          gaps.add(`the fork could not write ${path}`);
      } else if (error === 'EROFS' && isWritable(path)) {
        gaps.add(`it was told that ${path} is read-only, which is true only in the fork`);
      } else if (
        error === 'ENOENT' &&
        exitCode !== 0 &&
        REPLACED.test(path) &&
        !OPTIONAL_SERVICE.test(path) &&
        statOf(path)?.isDirectory() === false
      ) {
        gaps.add(`the fork lacks ${path}`);
      }
    });
  }

  if (!cutShort && !endedCleanly) gaps.add('it left a process running');
  const missing = /(\S+): (?:command )?not found$/m.exec(
    textOf(output.filter(({ stream }) => stream === 'stderr').slice(-50)),
  );
  if (exitCode === 127 || /: (line )?\d+: \S+: (command )?not found$/m.test(missing?.input ?? ''))
    gaps.add(`the fork lacks the program ${missing?.[1] ?? 'that it calls'}`);
  for (const name of trace.launches.map(({ program }) => basename(program))) {
    if (NEEDS_ROOT.has(name)) gaps.add(`${name} cannot work in the fork`);
    if (SEES_PROCESSES.has(name)) gaps.add(`${name} cannot see the machine's processes from the fork`);
  }
  for (const pid of trace.missedSignals)
    if (pid > trace.taskCount + 2 && existsSync(`/proc/${pid}`))
      gaps.add(`it signals process ${pid}, which is outside the fork`);
  return { attempts, gaps: [...gaps] };
}

/** A rename that the program did not replace with a copy, between places that are really on one device. */
function renameWouldWork([from = '', to = '']: string[], stage: Stage): boolean {
  const deviceOf = (path: string): number | undefined =>
    statOf(path)?.dev ?? (dirname(path) === path ? undefined : deviceOf(dirname(path)));
  const stillThere = statOf(stage.at(resolveEntry(from)) ?? '') !== undefined;
  return stillThere && deviceOf(resolvePath(dirname(from))) === deviceOf(resolvePath(dirname(to)));
}
