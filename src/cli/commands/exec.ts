import { fstatSync } from 'node:fs';
import type { Command } from 'commander';
import { runCommand, type CommandResult, type RunOptions } from '../../client/run-command';
import { REFUSED } from '../../core/proposal';
import { messageOf, UserError } from '../../platform/errors';
import { commandProposal, lineOf, withProgress } from '../command-line';
import { collect, Exit, printJson, warn } from '../output';
import { withGuard } from '../with-guard';

const MAX_INPUT_BYTES = 16 * 1024 * 1024;
/** Callers often leave an input open that they will never write to. A shell's own pipe gets longer. */
const FIRST_BYTE_MS = { pipe: 300, socket: 15 };

export function addExec(program: Command): void {
  program
    .command('exec <command...>')
    .description(
      "decide, run and verify a command; exits with the command's status, or 126 if it is refused or withheld",
    )
    .option('--scope <glob>', 'where it may write; may be repeated', collect)
    .option('--json', 'the result, with the output, as one object')
    .action(async (words: string[], { scope, json }: { scope?: string[]; json?: boolean }) => {
      try {
        const proposal = commandProposal(lineOf(words), { scope });
        let taken: string | undefined;
        const takeInput = async () => (taken = await pipedInput()) ?? null;
        const options: RunOptions = {
          shows: json ? 'never' : process.stdout.isTTY ? 'always' : 'confined',
          input: () => (taken === undefined ? 'inherit' : Buffer.from(taken, 'base64')),
          deciding: withProgress,
          passesSignals: true,
        };
        const result = await withGuard((guard) => runCommand(guard, proposal, options), takeInput);
        (json ? printResult : replay)(result);
        throw new Exit(result.worker?.exitCode ?? REFUSED);
      } catch (error) {
        if (error instanceof Exit) throw error;
        if (json) printJson({ verdict: 'BLOCK', reason: messageOf(error), error: true });
        warn(`firebreak: ${messageOf(error)}`);
        throw new Exit(REFUSED);
      }
    });
}

function replay({ worker, message, wasShown }: CommandResult): void {
  for (const { stream, data } of worker?.output ?? []) process[stream].write(data);
  if (!worker && !wasShown) warn(message ?? 'Firebreak refused this command.');
}

function printResult({
  answer: { id, verdict, rule, reason },
  outcome,
  message,
  worker,
}: CommandResult): void {
  const text = (stream: string) =>
    worker &&
    Buffer.concat(
      worker.output.filter((chunk) => chunk.stream === stream).map(({ data }) => data),
    ).toString();
  printJson({
    id,
    verdict,
    rule,
    reason,
    outcome,
    message,
    exitCode: worker?.exitCode,
    stdout: text('stdout'),
    stderr: text('stderr'),
  });
}

/** All of a piped or redirected input, in base64, for a command that is tried before it is run. */
async function pipedInput(): Promise<string | undefined> {
  const kind = fstatSync(0);
  if (!kind.isFile() && !kind.isFIFO() && !kind.isSocket()) return undefined;
  const chunks: Buffer[] = [];
  let bytes = 0;
  await new Promise<void>((resolve, reject) => {
    const giveUp = () => setImmediate(() => chunks.length === 0 && (process.stdin.destroy(), resolve()));
    const silence = kind.isFile()
      ? undefined
      : setTimeout(giveUp, FIRST_BYTE_MS[kind.isFIFO() ? 'pipe' : 'socket']);
    process.stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((bytes += chunk.length) > MAX_INPUT_BYTES)
        process.stdin.destroy(
          new UserError(
            `Its input is past the limit of ${MAX_INPUT_BYTES / 1024 / 1024} MB. Redirect from a file inside the command.`,
          ),
        );
    });
    process.stdin.on('error', reject).on('end', () => (clearTimeout(silence), resolve()));
  });
  return bytes > 0 ? Buffer.concat(chunks).toString('base64') : undefined;
}
