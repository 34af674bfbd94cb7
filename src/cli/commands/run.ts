import type { Command } from 'commander';
import { connectIfRunning } from '../../client/connect';
import { workspaceAround } from '../../platform/workspace';
import { collect, print } from '../output';
import { withGuard } from '../with-guard';

export function addRunCommands(program: Command): void {
  const run = program.command('run').description("a guarded run, which catches any agent's direct writes");

  run
    .command('start')
    .description('take a checkpoint and watch the workspace')
    .option('--scope <glob>', 'where writes are allowed; may be repeated', collect)
    .action(async ({ scope = [] }: { scope?: string[] }) => {
      const started = await withGuard((guard) => guard.call('startRun', { scope }));
      print(
        `Guarded run ${started.id} started. Scope: ${started.scope.join(', ') || 'the whole workspace'}.`,
      );
    });

  run
    .command('end')
    .description('check the workspace once more and stop watching')
    .action(async () => {
      const { message } = await withGuard((guard) => guard.call('endRun', {}));
      print(`The guarded run has ended. ${message ?? 'There was no drift.'}`);
    });

  program
    .command('stop')
    .description("stop this workspace's guard; it starts again when it is needed")
    .action(async () => {
      const guard = await connectIfRunning(workspaceAround(process.cwd()));
      if (!guard) return print('No guard is running here.');
      try {
        await guard.call('stop', {});
        await guard.closed;
      } finally {
        guard.close();
      }
      print('The guard has stopped.');
    });
}
