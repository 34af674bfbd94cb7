import type { Command } from 'commander';
import { commandProposal, lineOf, reportCheck, withProgress } from '../command-line';
import { withGuard } from '../with-guard';

export function addMeasure(program: Command): void {
  program
    .command('measure <command...>')
    .description(
      'give the full verdict, trying an opaque command in a fork; changes nothing, and exits as check does',
    )
    .option('--json', 'the result, with its blast radius, as one object')
    .action((words: string[], { json }: { json?: boolean }) =>
      withGuard(async (guard, { root }) => {
        reportCheck(
          await withProgress(guard.call('measure', { proposal: commandProposal(lineOf(words)) })),
          root,
          json,
        );
      }),
    );
}
