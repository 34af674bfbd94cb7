import type { CommandResult as ReceiptGroup, OutputChunk } from '../client/run-command';
import type { FinishResult, ProposeResult } from '../protocol/guard-api';
import type { ActionResult, CommandResult } from './api';

/** For each stream. More would crowd a model's context. */
const MAX_OUTPUT_BYTES = 32 * 1024;

export function actionResult(
  { id, verdict, reason }: ProposeResult,
  { outcome, message }: FinishResult,
): ActionResult {
  return { verdict, outcome, reason, receiptId: id, ...(outcome !== 'kept' && { message }) };
}

export function commandResult({ answer, worker, ...finished }: ReceiptGroup): CommandResult {
  const result = actionResult(answer, finished);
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
