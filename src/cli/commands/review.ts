import type { Command } from 'commander';
import type { PendingItem } from '../../protocol/guard-api';
import { grantText, HAS_RUN, requestText } from '../../text/review-text';
import { diffRows } from '../describe';
import { Exit, print, printJson } from '../output';
import { withGuard } from '../with-guard';

function itemRows(item: PendingItem): string[] {
  const { id, agent, summary, command, reason, remembers, diffs, staged, requests = [], refused = [] } = item;
  const remarks = [
    reason,
    staged && HAS_RUN,
    ...requests.map((effect) => `Asked for in the sandbox: ${requestText(effect, String)}`),
    requests.length > 0 && grantText(item),
    ...refused.map((effect) => `Refused: ${requestText(effect, String)}`),
  ].filter(Boolean);
  return [
    `${id}  ${agent}  ${command ?? summary}`,
    ...remarks.map((remark) => `  ${remark}`),
    ...diffs.flatMap(diffRows),
    ...(remembers ? [`  With --remember, any command may do this: ${remembers}.`] : []),
  ];
}

export function addReviewCommands(program: Command): void {
  program
    .command('pending')
    .description('list what waits for review, and the held agents')
    .option('--json', 'one pending item a line')
    .action(async ({ json }: { json?: boolean }) => {
      const { pending, holds } = await withGuard((guard) => guard.call('status', {}));
      if (json) return pending.forEach(printJson);
      if (pending.length === 0) print('Nothing is waiting for review.');
      for (const item of pending) print(...itemRows(item));
      for (const { agent, reason } of holds)
        print(`Held: ${agent === '*' ? 'every agent' : agent}. ${reason}`);
    });

  program
    .command('approve <id>')
    .description('approve a pending item; exits 1 if it has gone stale')
    .option('--remember', 'do not ask again about this command, or about what "pending" names for it')
    .action(async (id: string, { remember }: { remember?: boolean }) => {
      const { result, message } = await withGuard((guard) => guard.call('approve', { id, remember }));
      print(message);
      if (result !== 'approved') throw new Exit(1);
    });

  program
    .command('reject <id>')
    .description('reject a pending item')
    .option('--note <text>', 'a note for the agent')
    .action(async (id: string, { note }: { note?: string }) => {
      print((await withGuard((guard) => guard.call('reject', { id, note }))).message);
    });

  program
    .command('release [agent]')
    .description('let a held agent, or all of them, go on')
    .action(async (agent?: string) => {
      const { released } = await withGuard((guard) => guard.call('release', { agent }));
      print(
        released > 0 ? `Released ${released} ${released === 1 ? 'hold' : 'holds'}.` : 'Nothing was held.',
      );
    });
}
