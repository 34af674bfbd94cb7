import { createRequire } from 'node:module';
import { join } from 'node:path';
import { SandboxUnavailable, type SandboxBackend } from '../../sandbox/backend';
import { LinuxSandbox } from '../../sandbox/linux/backend';
import { RemoteSandbox } from '../../sandbox/remote/backend';
import type * as daytona from '../../sandbox/remote/daytona';
import { Leases } from '../../sandbox/remote/lease';
import type { EditorSessions } from '../state/editor-sessions';
import type { PolicySource } from '../state/policy-source';

const KEY_WAIT_MS = 5000;

export interface Backends {
  local: SandboxBackend;
  daytona: RemoteSandbox;
}

export function createBackends(
  stateDir: string,
  dist: string,
  policies: PolicySource,
  editors: EditorSessions,
): Backends {
  /** Kept, so that an agent that outlives its window is still measured. */
  let fromEditor: string | null = null;
  const keyOf = async () => {
    const [editor] = editors.all;
    const late = new Promise<never>((_, reject) => setTimeout(reject, KEY_WAIT_MS).unref());
    if (editor)
      fromEditor = await Promise.race([editor.call('daytonaKey', {}), late]).catch(() => fromEditor);
    late.catch(() => {});
    const key = fromEditor ?? process.env.DAYTONA_API_KEY?.trim();
    if (key) return key;
    throw new SandboxUnavailable(
      'there is no Daytona API key',
      'Run "Firebreak: Set Daytona API Key", or set DAYTONA_API_KEY and run "firebreak stop".',
    );
  };
  const leases = new Leases(stateDir, dist, (settings) =>
    (createRequire(join(dist, 'guard.js'))('./daytona.js') as typeof daytona).daytonaService(settings),
  );
  const remote = new RemoteSandbox(leases, async () => ({
    ...policies.current().policy.daytona,
    key: await keyOf(),
  }));
  void remote.sweep();
  return { local: new LinuxSandbox(join(dist, 'supervisor.js'), stateDir), daytona: remote };
}
