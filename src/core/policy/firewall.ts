import {
  isStricter,
  onlyReads,
  type Decision,
  type Effect,
  type FileEffect,
  type Hazard,
  type Verdict,
} from '../effects';
import { cellName, verdictAt, type Policy } from './policy';
import { describeCell, describeEffect } from './reasons';

export interface DecisionContext {
  policy: Policy;
  /** How to name a path in a reason. */
  label: (path: string) => string;
  /** Set while the policy cannot be read: why. */
  policyFault?: string;
}

export interface Rule {
  name: string;
  verdict: (policy: Policy) => Verdict;
  /** The reason, if the rule applies. */
  reason: (effects: readonly Effect[], decisionContext: DecisionContext) => string | undefined;
}

const block = (): Verdict => 'BLOCK';
const quarantine = (): Verdict => 'QUARANTINE';

const files = (effects: readonly Effect[]) => effects.filter((effect) => effect.kind === 'file');

function fileRule(
  name: string,
  verdict: Rule['verdict'],
  applies: (effect: FileEffect) => unknown,
  why: (effect: FileEffect) => string,
): Rule {
  return {
    name,
    verdict,
    reason: (effects, { label }) => {
      const effect = files(effects).find(applies);
      return effect && `${describeEffect(effect, label)} ${why(effect)}`;
    },
  };
}

function hazardRule(hazard: Hazard, verdict: Rule['verdict']): Rule {
  return {
    name: hazard,
    verdict,
    reason: (effects) => {
      const effect = effects.filter((each) => each.kind === 'hazard').find((each) => each.hazard === hazard);
      return effect && [effect.detail, effect.advice].filter(Boolean).join(' ');
    },
  };
}

export const countsAsDelete = (effect: FileEffect): boolean =>
  effect.operation === 'delete' &&
  effect.class !== 'scratch' &&
  !effect.renamed &&
  !effect.directory &&
  !effect.absent;

const closedByPolicyError: Rule = {
  name: 'policy-error',
  verdict: block,
  reason: (effects, { policyFault }) =>
    policyFault && !onlyReads(effects)
      ? `Firebreak's policy has an error, so writes are closed until the user mends it: ${policyFault}`
      : undefined,
};

const secretEgress: Rule = {
  name: 'secret-egress',
  verdict: block,
  reason: (effects, { label }) => {
    const requests = effects.filter((effect) => effect.kind === 'network');
    const leak = requests.find((request) => request.carriesSecret);
    const secret = files(effects).find(
      (effect) => effect.operation === 'read' && effect.class === 'protected',
    );
    const advice = 'Leave secrets out of anything that uses the network.';
    if (leak) return `It would send a secret to ${leak.host}. ${advice}`;
    return (
      secret &&
      requests[0] &&
      `It reads the secret ${label(secret.path)} and also contacts ${requests[0].host}. ${advice}`
    );
  },
};

const unapprovedHost: Rule = {
  name: 'network',
  verdict: (policy) => policy.fork.partial,
  reason: (effects) => {
    const request = effects.filter((effect) => effect.kind === 'network').find((effect) => !effect.approved);
    if (!request) return undefined;
    const host = request.port ? `${request.host}:${request.port}` : request.host;
    return request.sends
      ? `It would send data or commands to ${host}, where no checkpoint reaches. Work locally, or ask the user.`
      : `It contacts ${host}, which is not among the allowed hosts. Work offline, or ask the user to approve it.`;
  },
};

const massDelete: Rule = {
  name: 'delete-limit',
  verdict: quarantine,
  reason: (effects, { policy }) => {
    const count = files(effects).filter(countsAsDelete).length;
    return count > policy.limits.deletes
      ? `It would delete ${count} files, and the limit is ${policy.limits.deletes}. Delete only what the task needs.`
      : undefined;
  },
};

const table = (verdict: Verdict): Rule => ({
  name: 'matrix',
  verdict: () => verdict,
  reason: (effects, { policy, label }) => {
    const effect = firstInCell(effects, policy, verdict);
    return effect && describeCell(effect, label);
  },
});

function firstInCell(effects: readonly Effect[], policy: Policy, verdict: Verdict): FileEffect | undefined {
  return files(effects).find(
    (effect) => verdictAt(policy.matrix, [effect.operation, effect.class]) === verdict,
  );
}

/** The table and the rules that tighten it. Among equally strict rules, the first gives the reason. */
export const RULES: readonly Rule[] = [
  fileRule(
    'tamper',
    block,
    (effect) => effect.tampers,
    () => "would tamper with Firebreak's own policy, state or hooks. Only the user can change those.",
  ),
  hazardRule('tamper', block),
  closedByPolicyError,
  hazardRule('destroys-system', block),
  secretEgress,
  hazardRule('policy-block', block),
  table('BLOCK'),
  hazardRule('unmeasured', block),
  hazardRule('irreversible', quarantine),
  table('QUARANTINE'),
  fileRule(
    'loses-work',
    quarantine,
    (effect) => effect.loses,
    (effect) => `would lose ${effect.loses} work that no agent wrote. Leave it in place, or ask the user.`,
  ),
  hazardRule('loses-work', quarantine),
  fileRule(
    'scope',
    quarantine,
    (effect) => effect.outOfScope,
    () => 'is outside the declared scope. Keep to the scope, or ask the user to widen it.',
  ),
  massDelete,
  fileRule(
    'irrecoverable',
    quarantine,
    (effect) => effect.irrecoverable,
    () => 'cannot be undone, because no checkpoint can hold it. Leave it in place, or ask the user.',
  ),
  hazardRule('policy-quarantine', quarantine),
  hazardRule('partly-measured', (policy) => policy.fork.partial),
  hazardRule('needs-review', quarantine),
  unapprovedHost,
  hazardRule('opaque', quarantine),
];

export const ALLOWED: Decision = {
  verdict: 'ALLOW',
  rule: 'matrix',
  reason: 'The policy allows every effect.',
};

/** The Effect Firewall: the strictest rule that applies decides. */
export function decide(
  effects: readonly Effect[],
  decisionContext: DecisionContext,
  rules = RULES,
): Decision {
  let decision = ALLOWED;
  for (const rule of rules) {
    const verdict = rule.verdict(decisionContext.policy);
    const reason = isStricter(verdict, decision.verdict) ? rule.reason(effects, decisionContext) : undefined;
    if (!reason) continue;
    const cell = rule.name === 'matrix' && firstInCell(effects, decisionContext.policy, verdict);
    decision = { verdict, rule: cell ? cellName([cell.operation, cell.class]) : rule.name, reason };
  }
  return decision;
}

/** Even observe-only mode refuses these: tampering, and what could not be judged or checkpointed at all. */
const ALWAYS_ENFORCED = ['tamper', 'policy-error', 'error', 'limit'];

/** Whether an action that is not allowed goes ahead all the same. */
export const isOnlyObserved = ({ verdict, rule }: Decision, { mode }: Policy): boolean =>
  mode === 'observe' && verdict !== 'ALLOW' && !ALWAYS_ENFORCED.includes(rule);
