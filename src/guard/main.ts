import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { messageOf, UserError } from '../platform/errors';
import { workspaceAt } from '../platform/workspace';
import { serve } from './server/serve';

// V8's defaults cost over 100 MB. Set here, a flag that a later V8 lacks is ignored instead of stopping the guard.
for (const flag of ['--no-wasm-tier-up', '--no-wasm-dynamic-tiering', '--heap-growing-percent=30'])
  setFlagsFromString(flag);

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
