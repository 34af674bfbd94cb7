import type { Effect } from '../core/effects';
import { isLoopback } from '../core/policy/hosts';
import type { PendingItem } from '../protocol/guard-api';
import type { Label } from './effect-text';

export const HAS_RUN =
  'This command has already run, in the sandbox. Approve applies its changes, and does not run it again. Reject drops them, apart from build output and caches.';

/** What a confined command asked for, or was refused. */
export function requestText(effect: Effect, label: Label): string {
  if (effect.kind === 'hazard') return effect.detail;
  if (effect.kind === 'file') return `${effect.operation} ${label(effect.path)}`;
  const { host, port, carriesSecret } = effect;
  const place = /^[/@]/.test(host)
    ? `the socket ${host}`
    : port && isLoopback(host)
      ? `port ${port} on this machine`
      : `${host}${port ? `:${port}` : ''}`;
  return `connect to ${place}${carriesSecret ? ', sending a secret' : ''}`;
}

/** What approving a request does. Only a connection stays approved after its first use. */
export function grantText({ requests = [], waitingUntil }: PendingItem): string {
  const lasts = requests.every(({ kind }) => kind === 'network');
  if (waitingUntil)
    return `Approve lets it go on, still in the sandbox${lasts ? ', and covers this same command for a day' : ''}.`;
  return `It was refused this, and went on without it. Approve allows it ${lasts ? 'whenever this same command runs within a day' : 'the next time that this same command runs'}.`;
}
