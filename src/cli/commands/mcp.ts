import { join } from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../../platform/errors';

export function addMcp(program: Command): void {
  program
    .command('mcp')
    .description('serve propose_edit, run_command and narrow_scope to an MCP client, on stdio')
    .action(() => {
      throw new UserError(`${join(__dirname, 'mcp.js')} is not built.`);
    });
}
