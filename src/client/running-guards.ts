import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, UserError } from '../platform/errors';
import { connectIfRunning, type GuardClient } from './connect';

/** Visits every workspace's running guard, and starts none. */
export async function forRunningGuards(
  stateHome: string,
  visit: (guard: GuardClient) => Promise<unknown>,
): Promise<void> {
  const folder = join(stateHome, 'workspaces');
  for (const entry of ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    // A guard is found by its state folder alone.
    const workspace = { root: '', stateHome, stateDir: join(folder, entry.name) };
    const guard = entry.isDirectory() && (await connectIfRunning(workspace));
    if (guard) await visit(guard).finally(() => guard.close());
  }
}

/**
 * Every guard watches the agents' user settings, and would take a change during an open checkpoint for drift.
 * `exceptPid` is a guard that is told of the change instead.
 */
export function requireQuietGuards(stateHome: string, exceptPid?: number): Promise<void> {
  return forRunningGuards(stateHome, async (guard) => {
    const { pid, roots, running, run } = await guard.call('status', {});
    const [action] = running;
    if (pid === exceptPid || !(action ?? run)) return;
    const busy = action
      ? `an agent is at work (${action.agent}: ${action.summary})`
      : 'a guarded run is active';
    throw new UserError(
      `Refused while ${busy} in ${roots[0]}. Use the Firebreak panel of that folder, or try again when it ends.`,
    );
  });
}
