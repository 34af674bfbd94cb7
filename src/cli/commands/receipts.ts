import type { Command } from 'commander';
import type { GuardClient } from '../../client/connect';
import type { Receipt } from '../../core/receipt';
import { messageOf } from '../../platform/errors';
import { chainOf, diffRows, labelIn, receiptRow } from '../describe';
import { Exit, print, printJson } from '../output';
import { withGuard } from '../with-guard';

const PAGE = 1000;

async function allReceipts(guard: GuardClient): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  let before: number | undefined;
  do {
    const page = await guard.call('receipts', { limit: PAGE, before });
    receipts.push(...page.receipts);
    before = page.next;
  } while (before !== undefined);
  return receipts.reverse().sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

export function addReceiptCommands(program: Command): void {
  program
    .command('log')
    .description('list the receipts, oldest first')
    .option('--json', 'one receipt a line')
    .action(async ({ json }: { json?: boolean }) => {
      const receipts = await withGuard(allReceipts);
      if (json) receipts.forEach(printJson);
      else if (receipts.length === 0) print('No receipts yet.');
      else receipts.forEach((receipt) => print(receiptRow(receipt)));
    });

  program
    .command('show <id>')
    .description("show one receipt's chain and changes")
    .option('--json', 'the receipt as one object')
    .action((id: string, { json }: { json?: boolean }) =>
      withGuard(async (guard, { root }) => {
        const receipt = await guard.call('receipt', { id });
        if (json) return printJson(receipt);
        print(receiptRow(receipt), ...chainOf(receipt, labelIn(root)));
        const diffs = await guard.call('diffs', { id: receipt.id }).catch((error: unknown) => {
          print('', messageOf(error));
          return [];
        });
        for (const diff of diffs) print('', ...diffRows(diff));
      }),
    );

  program
    .command('verify')
    .description('check the chain of receipts; exits 1 if it is broken')
    .option('--json', 'the result as one object')
    .action(async ({ json }: { json?: boolean }) => {
      const { intact, entries, message } = await withGuard((guard) => guard.call('verify', {}));
      if (json) printJson({ verdict: intact ? 'ALLOW' : 'BLOCK', reason: message, intact, entries });
      else print(message);
      if (!intact) throw new Exit(1);
    });
}
