import type { Command } from 'commander';

export function addMcp(program: Command): void {
  program
    .command('mcp')
    .description('serve propose_edit, run_command and narrow_scope to an MCP client, on stdio')
    .action(() => {
      // The SDK is large, so the server is a bundle of its own.
      // eslint-disable-next-line @typescript-eslint/no-require-imports
      const { serveMcp } = require(`${__dirname}/mcp.js`) as typeof import('../../cooperative/mcp-server');
      return serveMcp(__dirname);
    });
}
