import { basename } from 'node:path';
import { hasHazard, type Effect } from '../../core/effects';
import { innermost } from '../../core/paths';
import type { Classifier } from '../../core/policy/classify';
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
  if (triesFirst(policy)) return effects;
  const goesAfar = effects.some(
    (effect) => effect.kind === 'network' && !isLoopback(effect.host) && !effect.approved,
  );
  // The relay knows which local servers are the project's, and the agent's own, at the moment of each connection.
  const isForRelay = (effect: Effect) =>
    effect.kind === 'network' && isLoopback(effect.host) && !effect.approved;
  // A line may load the project's settings as its programs may: the values are masked in its output.
  const loadsSettings = (effect: Effect) =>
    !goesAfar &&
    effect.kind === 'file' &&
    effect.operation === 'read' &&
    isDotenvName(basename(effect.path)) &&
    innermost(effect.path, classifier.places.roots) !== undefined &&
    !classifier.isListedProtected(effect.path);
  return effects.filter(
    (effect) => !hasHazard([effect], 'opaque') && !loadsSettings(effect) && !isForRelay(effect),
  );
}
