import { spawn } from 'node:child_process';
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FORK_LIMITS, type ForkRequest, type Observation } from '../backend';
import type { SupervisorSettings } from '../linux/protocol';
import { commandArguments, sandboxArguments } from './sandbox';
import type { Stage } from './stage';
import { straceArguments, Trace } from './trace';

const POLL_MS = 25;
const CHUNK = Buffer.allocUnsafe(1024 * 1024);

export interface Execution extends Pick<Observation, 'exitCode' | 'durationMs' | 'output'> {
  trace: Trace;
  /** Why the command was ended. */
  cutShort?: string;
}

const megabytes = (bytes: number) => `${bytes / 1024 / 1024} MB`;

/** Runs the command under strace and bubblewrap, within the caps. Killing strace ends the whole tree. */
export async function execute(
  stage: Stage,
  request: ForkRequest,
  settings: SupervisorSettings,
  signal: AbortSignal,
): Promise<Execution> {
  const log = join(settings.yard, 'trace');
  const logFile = openSync(log, 'w+');
  const argv = [
    ...straceArguments(log),
    settings.tools.bwrap,
    ...sandboxArguments(stage, request, settings),
    ...commandArguments(request),
  ];
  const began = performance.now();
  const execution: Execution = { trace: new Trace(request.cwd), output: [], durationMs: 0 };
  const timers: NodeJS.Timeout[] = [];
  try {
    const child = spawn(settings.tools.strace, argv, {
      env: {},
      cwd: '/',
      stdio: [request.stdin ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    });
    const end = (why: string) => {
      execution.cutShort ??= why;
      child.kill('SIGKILL');
    };
    child.stdin?.on('error', () => {}).end(Buffer.from(request.stdin ?? '', 'base64'));
    let printed = 0;
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.on('data', (data: Buffer) => {
        if ((printed += data.length) > FORK_LIMITS.outputBytes)
          end(`it printed more than the limit of ${megabytes(FORK_LIMITS.outputBytes)}`);
        else execution.output.push({ stream, base64: data.toString('base64') });
      });
    }

    let position = 0;
    let partial = '';
    const readLog = () => {
      for (
        let length;
        position <= FORK_LIMITS.traceBytes &&
        (length = readSync(logFile, CHUNK, 0, CHUNK.length, position)) > 0;
        position += length
      ) {
        const lines = (partial + CHUNK.toString('latin1', 0, length)).split('\n');
        partial = lines.pop() ?? '';
        for (const line of lines) execution.trace.add(line);
        if (execution.trace.aliveCount > FORK_LIMITS.tasks)
          end(`it started more than the limit of ${FORK_LIMITS.tasks} processes and threads`);
      }
      if (position > FORK_LIMITS.traceBytes) end('it did too much to follow');
    };
    timers.push(
      setInterval(readLog, POLL_MS),
      setTimeout(
        end,
        request.timeoutMs,
        `it was still running after ${Math.round(request.timeoutMs / 1000)} s`,
      ),
    );
    signal.addEventListener('abort', () => end('it was cancelled'));
    if (signal.aborted) end('it was cancelled');

    const status = await new Promise<number | null>((resolve, reject) =>
      child.on('error', reject).on('close', resolve),
    );
    readLog();
    execution.trace.finish();
    if (status === null) execution.cutShort ??= 'it was killed';
    if (!execution.trace.started && !execution.cutShort) throw new Error(textOf(execution.output));
    return {
      ...execution,
      exitCode: execution.cutShort ? undefined : (status ?? undefined),
      durationMs: Math.round(performance.now() - began),
    };
  } finally {
    timers.forEach(clearTimeout);
    closeSync(logFile);
    rmSync(log);
  }
}

export const textOf = (output: Observation['output']): string =>
  Buffer.concat(output.map((chunk) => Buffer.from(chunk.base64, 'base64'))).toString();
