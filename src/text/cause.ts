import type { Effect } from '../core/effects';

/** The last sentences of the firewall's own reasons. A hazard carries its advice with it. */
const RULE_ADVICE = [
  'Describe the change to the user instead.',
  'Leave it for the user to review.',
  'Keep to the workspace or the temp folder.',
  'Work without it, or ask the user.',
  'Leave secrets out of anything that uses the network.',
  'Work locally, or ask the user.',
  'Work offline, or ask the user to approve it.',
  'Delete only what the task needs.',
  'Only the user can change those.',
  'Leave it in place, or ask the user.',
  'Keep to the scope, or ask the user to widen it.',
];

/** A reason is worded for the agent. This is its cause alone, worded for the person. */
export function causeOf({ reason, effects }: { reason: string; effects: readonly Effect[] }): string {
  const hazardAdvice = effects.flatMap((effect) => (effect.kind === 'hazard' && effect.advice) || []);
  const advice = [...hazardAdvice, ...RULE_ADVICE].find((sentence) => reason.endsWith(` ${sentence}`));
  return (advice ? reason.slice(0, -advice.length - 1) : reason).replaceAll(" the user's ", ' your ');
}
