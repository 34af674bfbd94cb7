import type { Effect } from '../effects';
import { isListedHost, isLoopback } from './hosts';
import type { Policy } from './policy';

/** A permission that widens a confined command's sandbox, and leaves it confined. */
export type Grant =
  /** `host` may hold `*`. A socket's path counts as a host. */
  | { covers: 'host'; host: string; port?: number }
  | { covers: 'path' | 'read'; path: string }
  /** One harm that a program's start was read to do, by its sentence. */
  | { covers: 'hazard'; detail: string }
  /** What `commands.trust` gives: the network, credentials, and new files outside the workspace. */
  | { covers: 'trust' };

export const grantsIn = ({ network }: Policy): Grant[] =>
  network.allow.map((host) => ({ covers: 'host', host }));

/** What approving an effect permits. */
export function grantFor(effect: Effect): Grant {
  if (effect.kind === 'network') return { covers: 'host', host: effect.host, port: effect.port };
  return effect.kind === 'file'
    ? { covers: effect.operation === 'read' ? 'read' : 'path', path: effect.path }
    : { covers: 'hazard', detail: effect.detail };
}

export const isTrusted = (grants: readonly Grant[]): boolean =>
  grants.some(({ covers }) => covers === 'trust');

/** Nothing grants tampering. */
export const isGranted = (effect: Effect, grants: readonly Grant[]): boolean =>
  !(effect.kind === 'file' && effect.tampers) &&
  !(effect.kind === 'hazard' && effect.hazard === 'tamper') &&
  grants.some((grant) => covers(grant, effect));

const sameMachine = (host: string) =>
  isLoopback(host) ? host.replace(/^[^:]+$|.*::1.*/, 'localhost') : host;

function covers(grant: Grant, effect: Effect): boolean {
  switch (grant.covers) {
    case 'host':
      return (
        effect.kind === 'network' &&
        (grant.port ?? effect.port) === effect.port &&
        (isListedHost(effect.host, effect.port, [grant.host]) ||
          sameMachine(effect.host) === sameMachine(grant.host))
      );
    case 'path':
      return effect.kind === 'file' && effect.path === grant.path;
    case 'read':
      return effect.kind === 'file' && effect.operation === 'read' && effect.path === grant.path;
    case 'hazard':
      return effect.kind === 'hazard' && effect.detail === grant.detail;
    case 'trust':
      return (
        effect.kind === 'network' ||
        (effect.kind === 'file' &&
          (effect.operation === 'read' || (effect.operation === 'create' && effect.class === 'outside')))
      );
  }
}
