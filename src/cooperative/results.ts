import type { CommandResult as Run, OutputChunk } from '../client/run-command';
import type { Answer, Settlement } from '../protocol/guard-api';
import type { ActionResult, CommandResult } from './api';

/** For each stream. More would crowd a model's context. */
const MAX_OUTPUT_BYTES = 32 * 1024;

export function actionResult(
  { id, verdict, reason }: Answer,
  { outcome, message }: Settlement,
): ActionResult {
  return { verdict, outcome, reason, receiptId: id, ...(outcome !== 'kept' && { message }) };
}

export function commandResult({ answer, worker, ...settlement }: Run): CommandResult {
  const result = actionResult(answer, settlement);
  if (!worker) return result;
  const bytesOf = (name: OutputChunk['stream']) =>
    Buffer.concat(worker.output.filter(({ stream }) => stream === name).map(({ data }) => data));
  const [stdout, stderr] = [bytesOf('stdout'), bytesOf('stderr')];
  return {
    ...result,
    exitCode: worker.exitCode,
    stdout: capped(stdout),
    stderr: capped(stderr),
    truncated: Math.max(stdout.length, stderr.length) > MAX_OUTPUT_BYTES,
  };
}

/** Keeps both ends: a build's verdict comes last. */
function capped(output: Buffer): string {
  if (output.length <= MAX_OUTPUT_BYTES) return output.toString();
  const half = MAX_OUTPUT_BYTES / 2;
  const gap = `\n[Firebreak left out ${output.length - MAX_OUTPUT_BYTES} bytes.]\n`;
  return output.subarray(0, half).toString() + gap + output.subarray(-half).toString();
}
