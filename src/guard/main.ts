import { join } from 'node:path';
import { messageOf, UserError } from '../platform/errors';
import { workspaceAt } from '../platform/workspace';
import { serve } from './process/serve';

async function main([root, stateHome]: string[]): Promise<void> {
  if (!root) throw new UserError('Usage: guard.js WORKSPACE [STATE_FOLDER]');
  await serve(workspaceAt(root, stateHome), join(__dirname, '..'));
}

main(process.argv.slice(2)).then(
  () => process.exit(0),
  (error: unknown) => {
    if (!(error instanceof UserError)) console.error(error);
    // The client that started this guard shows the log's last line.
    console.error(messageOf(error));
    process.exit(1);
  },
);
