import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { SANDBOX_LIMITS, type Observation, type SandboxRequest } from '../../backend';
import type { SupervisorSettings } from '../protocol';
import { jobScript, WRAPPER } from './sandbox';
import { Touches } from './touches';
import { straceArguments, Trace } from './trace';

const POLL_MS = 25;
const CHUNK = Buffer.allocUnsafe(1024 * 1024);

/** FIFOs in the yard. Unlike the sockets that Node gives a child, they can be opened as /dev/stderr. */
export const STREAMS = ['stdout', 'stderr'] as const;

export interface Execution extends Pick<Observation, 'exitCode' | 'durationMs' | 'output'> {
  trace: Trace;
  /** Why the command was ended. */
  cutShort?: string;
}

const megabytes = (bytes: number) => `${bytes / 1024 / 1024} MB`;

/**
 * A sandbox under strace that waits for one command. Setting it up takes most of a short measurement's
 * time, so it is started in advance. Killing strace ends the whole tree.
 */
export class WaitingSandbox {
  private readonly child: ChildProcess;
  private readonly logFile: number;
  private readonly output: Observation['output'] = [];
  private readonly ended: Promise<unknown>;
  private cutShort?: string;

  constructor(
    readonly bwrapArguments: readonly string[],
    private readonly settings: SupervisorSettings,
  ) {
    const { yard, tools } = settings;
    const log = join(yard, 'trace');
    rmSync(log, { force: true });
    this.logFile = openSync(log, 'w+');
    const readers = STREAMS.map(
      (stream) =>
        new Socket({
          fd: openSync(join(yard, stream), constants.O_RDONLY | constants.O_NONBLOCK),
          writable: false,
        }),
    );
    const writers = STREAMS.map((stream) => openSync(join(yard, stream), constants.O_WRONLY));
    const argv = [
      ...straceArguments(log, settings.foreign),
      tools.bwrap,
      ...bwrapArguments,
      '--',
      '/bin/sh',
      '-c',
      WRAPPER,
    ];
    this.child = spawn(tools.strace, argv, { env: {}, cwd: '/', stdio: ['pipe', ...writers] });
    writers.forEach((writer) => closeSync(writer));
    this.child.stdin?.on('error', () => {});
    this.ended = Promise.all([once(this.child, 'exit'), ...readers.map((reader) => once(reader, 'close'))]);

    let printed = 0;
    STREAMS.forEach((stream, index) =>
      readers[index]?.on('data', (data: Buffer) => {
        if ((printed += data.length) > SANDBOX_LIMITS.outputBytes)
          this.end(`it printed more than the limit of ${megabytes(SANDBOX_LIMITS.outputBytes)}`);
        else this.output.push({ stream, base64: data.toString('base64') });
      }),
    );
  }

  get isWaiting(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  async run(request: SandboxRequest, signal: AbortSignal): Promise<Execution> {
    const began = performance.now();
    const trace = new Trace('/', this.settings.foreign ? new Touches() : undefined);
    writeFileSync(join(this.settings.yard, 'shared', 'stdin'), Buffer.from(request.stdin ?? '', 'base64'));
    writeFileSync(join(this.settings.yard, 'shared', 'job'), jobScript(request));
    this.child.stdin?.end('go\n');

    const readLog = this.logReader(trace);
    const overdue = `it was still running after ${Math.round(request.timeoutMs / 1000)} s`;
    const timers = [setInterval(readLog, POLL_MS), setTimeout(() => this.end(overdue), request.timeoutMs)];
    signal.addEventListener('abort', () => this.end('it was cancelled'));
    if (signal.aborted) this.end('it was cancelled');
    await this.ended.finally(() => timers.forEach(clearTimeout));
    readLog();
    trace.finish();

    const { output, child } = this;
    const cutShort = this.cutShort ?? (child.exitCode === null ? 'it was killed' : undefined);
    // The second launch is the command's own shell.
    if (trace.launches.length < 2 && !cutShort) throw new Error(textOf(output));
    return {
      trace,
      output,
      cutShort,
      exitCode: cutShort ? undefined : (child.exitCode ?? undefined),
      durationMs: Math.round(performance.now() - began),
    };
  }

  async dispose(): Promise<void> {
    // Killed in mid-set-up, bubblewrap could leave its child behind; with no input, the wrapper just exits.
    this.child.stdin?.end();
    await this.ended;
    closeSync(this.logFile);
  }

  private end(why: string): void {
    this.cutShort ??= why;
    this.child.kill('SIGKILL');
  }

  private logReader(trace: Trace): () => void {
    let position = 0;
    let partial = '';
    return () => {
      for (
        let length;
        position <= SANDBOX_LIMITS.traceBytes &&
        (length = readSync(this.logFile, CHUNK, 0, CHUNK.length, position)) > 0;
        position += length
      ) {
        const lines = (partial + CHUNK.toString('latin1', 0, length)).split('\n');
        partial = lines.pop() ?? '';
        for (const line of lines) trace.add(line);
        if (trace.aliveCount > SANDBOX_LIMITS.tasks)
          this.end(`it started more than the limit of ${SANDBOX_LIMITS.tasks} processes and threads`);
      }
      if (position > SANDBOX_LIMITS.traceBytes) this.end('it did too much to follow');
    };
  }
}

export const textOf = (output: Observation['output']): string =>
  Buffer.concat(output.map((chunk) => Buffer.from(chunk.base64, 'base64'))).toString();
