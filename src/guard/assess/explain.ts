import { sha256 } from '../../core/digest';
import { OPERATIONS } from '../../core/effects';
import { decide } from '../../core/policy/firewall';
import { capture } from '../../platform/capture';
import { resolvePath } from '../../platform/resolve-path';
import type { PathExplanation } from '../../protocol/guard-api';
import type { PolicySource } from '../state/policy-source';
import type { Assessor } from './assessor';

/** What the firewall would say, as things stand, to each operation on a path. */
export async function explainPath(
  given: string,
  { assessor, policies }: { assessor: Assessor; policies: PolicySource },
): Promise<PathExplanation> {
  const path = resolvePath(given);
  const terms = assessor.policyContext();
  const resolver = assessor.resolver(terms);
  const decisionContext = { ...assessor.decisionContext(terms), policyFault: policies.current().fault };
  const entry = capture(path, sha256);
  const decisions = OPERATIONS.map(async (operation) => {
    const touches = (operation === 'delete' && entry ? resolver.expand(path) : [path]).map((each) => {
      const before = operation === 'create' ? undefined : each === path ? entry : capture(each, sha256);
      return { operation, path: each, before, directory: before?.type === 'dir' };
    });
    return { operation, ...decide(await resolver.effectsOf(touches), decisionContext) };
  });
  return {
    path,
    label: decisionContext.label(path),
    class: resolver.classifier.classOf(path, 'modify'),
    decisions: await Promise.all(decisions),
  };
}
