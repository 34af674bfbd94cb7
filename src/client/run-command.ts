import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type { CommandAction, Proposal } from '../core/proposal';
import type { FinishResult, ProposeResult } from '../protocol/guard-api';
import type { GuardClient } from './connect';

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
/** How long a cancelled command has to tidy up. SDK clients kill their server two seconds after asking it to end. */
const GRACE_MS = 1000;

export interface OutputChunk {
  stream: 'stdout' | 'stderr';
  data: Buffer;
}

export interface CommandResult extends FinishResult {
  answer: ProposeResult;
  /** Absent unless the command ran and its changes were kept. */
  worker?: { exitCode: number; output: OutputChunk[] };
}

export type CommandProposal = Proposal & { action: CommandAction };

export interface RunOptions {
  /** A person is watching a terminal, so a real run's output is shown as it comes and cannot be withheld. */
  showsLive?: boolean;
  /** Wraps the wait for the decision. */
  deciding?: (answer: Promise<ProposeResult>) => Promise<ProposeResult>;
  /** Ends a real run and the processes it started. What it had changed by then is still checked. */
  signal?: AbortSignal;
}

/** Decides, runs and verifies a command. Its output is held back until RunGuard has kept its changes. */
export async function runCommand(
  guard: GuardClient,
  proposal: CommandProposal,
  { showsLive = false, deciding = (answer) => answer, signal }: RunOptions = {},
): Promise<CommandResult> {
  const answer = await deciding(guard.call('propose', { proposal, tied: true, lands: true }));
  if (answer.landed) {
    const output = answer.landed.output.map(({ stream, base64 }) => ({
      stream,
      data: Buffer.from(base64, 'base64'),
    }));
    return { answer, outcome: 'kept', worker: { exitCode: answer.landed.exitCode, output } };
  }
  if (!answer.admitted) return { answer, outcome: answer.outcome ?? 'prevented', message: answer.message };
  const worker = await runWorker(proposal, showsLive, signal).catch(async (error: unknown) => {
    await guard.call('finish', { id: answer.id, failed: true });
    throw error;
  });
  const finished = await guard.call('finish', {
    id: answer.id,
    exitCode: worker.exitCode,
    withholds: !showsLive,
  });
  return { answer, ...finished, worker: finished.outcome === 'kept' ? worker : undefined };
}

async function runWorker(
  { action, env }: CommandProposal,
  showsLive: boolean,
  cancellation?: AbortSignal,
): Promise<NonNullable<CommandResult['worker']>> {
  cancellation?.throwIfAborted();
  const shell =
    action.shell === 'posix' ? (['/bin/bash', '/usr/bin/bash'].find(existsSync) ?? 'sh') : action.shell;
  const shown = showsLive ? 'inherit' : 'pipe';
  const child = spawn(action.command, {
    shell,
    cwd: action.cwd,
    env,
    stdio: [action.stdin ? 'pipe' : showsLive ? 'inherit' : 'ignore', shown, shown],
    windowsHide: true,
    // A process group of its own can be ended whole.
    detached: cancellation && process.platform !== 'win32',
  });
  const cancel = () => end(child);
  cancellation?.addEventListener('abort', cancel);
  child.stdin?.on('error', () => {}).end(Buffer.from(action.stdin ?? '', 'base64'));
  const output: OutputChunk[] = [];
  let bytes = 0;
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.on('data', (data: Buffer) => {
      if ((bytes += data.length) <= MAX_OUTPUT_BYTES) output.push({ stream, data });
    });
  }
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code, signal) => {
      cancellation?.removeEventListener('abort', cancel);
      // RunGuard looks next, so nothing may go on writing.
      if (cancellation?.aborted) signalGroup(child, 'SIGKILL');
      if (bytes > MAX_OUTPUT_BYTES)
        output.push({
          stream: 'stderr',
          data: Buffer.from(`\nFirebreak cut the output at ${MAX_OUTPUT_BYTES / 1024 / 1024} MB.\n`),
        });
      resolve({ exitCode: code ?? 128 + constants.signals[signal ?? 'SIGKILL'], output });
    });
  });
}

function end(child: ChildProcess): void {
  signalGroup(child, 'SIGTERM');
  const timer = setTimeout(() => {
    signalGroup(child, 'SIGKILL');
    // A process that left the group may still hold the pipes open.
    child.stdout?.destroy();
    child.stderr?.destroy();
  }, GRACE_MS);
  child.on('close', () => clearTimeout(timer));
}

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid) process.kill(-child.pid, signal);
  } catch {
    // The group has ended, or this is Windows, which has none.
    child.kill(signal);
  }
}
