import type { Command } from 'commander';
import { createDemo } from '../../demo/demo';
import { chainOf, labelIn } from '../describe';
import { print, printJson } from '../output';

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description('watch a scripted agent meet the real guard, in a throwaway repository')
    .option('--json', 'one receipt a line')
    .action(async ({ json }: { json?: boolean }) => {
      const demo = createDemo(__dirname);
      let number = 0;
      try {
        await demo.run(({ title, receipt }) => {
          if (json) printJson(receipt);
          else print(`${++number}. ${title}`, ...chainOf(receipt, labelIn(demo.workspace.root)), '');
        });
      } finally {
        await demo.dispose();
      }
    });
}
