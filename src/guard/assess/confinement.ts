import { basename } from 'node:path';
import { hasHazard, type Effect } from '../../core/effects';
import { innermost } from '../../core/paths';
import type { Classifier } from '../../core/policy/classify';
import { decide } from '../../core/policy/firewall';
import { isLoopback } from '../../core/policy/hosts';
import { isDotenvName } from '../../core/policy/known-paths';
import type { Policy } from '../../core/policy/policy';
import type { CommandEffects } from '../contracts';

/** Observe-only mode stops nothing, and a sandbox would. */
export const confinesUnder = ({ mode, fork }: Policy): boolean =>
  mode === 'enforce' && (fork.backend === 'auto' || fork.backend === 'local');

/** A policy that keeps secrets from every program needs a trial with stand-ins before the real run. */
export const triesFirst = ({ matrix }: Policy): boolean => matrix.read.protected === 'BLOCK';

export const needsSandbox = ({ effects, installs, leavesSandbox }: CommandEffects): boolean =>
  !leavesSandbox && (installs || hasHazard(effects, 'opaque') || hasHazard(effects, 'trusted'));

/** The effects of a confined line that must still be decided before it runs. */
export function leftToReading(effects: Effect[], policy: Policy, classifier: Classifier): Effect[] {
  if (triesFirst(policy) || decide(effects, { policy, label: String }).verdict === 'BLOCK') return effects;
  // A line may load the project's settings as its programs may: the values are masked in its output.
  const loadsSettings = (effect: Effect) =>
    effect.kind === 'file' &&
    effect.operation === 'read' &&
    isDotenvName(basename(effect.path)) &&
    innermost(effect.path, classifier.places.roots) !== undefined &&
    !classifier.isListedProtected(effect.path);
  return effects.filter((effect) => !hasHazard([effect], 'opaque') && !loadsSettings(effect));
}

/** A server that the agent started runs in the sandbox, so nothing sent to it reaches further than that. */
export const approvedIfOwnServer = (effect: Effect, isAgentsPort: (port: number) => boolean): Effect =>
  effect.kind === 'network' &&
  isLoopback(effect.host) &&
  effect.port !== undefined &&
  isAgentsPort(effect.port)
    ? { ...effect, approved: true }
    : effect;
