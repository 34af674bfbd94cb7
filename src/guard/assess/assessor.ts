import { digestOf } from '../../core/digest';
import { hasHazard, onlyReads, type Decision } from '../../core/effects';
import { Classifier } from '../../core/policy/classify';
import { decide, type DecisionContext } from '../../core/policy/firewall';
import { globFault, normalizeGlob } from '../../core/policy/globs';
import type { Policy } from '../../core/policy/policy';
import type { CommandAction, Proposal } from '../../core/proposal';
import { messageOf, UserError } from '../../platform/errors';
import type { BlobStore } from '../../runguard/store';
import { LimitError } from '../../shell/limits';
import type { Assessment, CommandEffects, PolicyContext } from '../contracts';
import type { Authorship } from '../state/authorship';
import type { PolicySource } from '../state/policy-source';
import { knownSecrets } from '../state/redactor';
import { coveredBy, waived, type Remembered } from '../state/remembered';
import type { WorkspaceInfo } from '../state/workspace-info';
import { effectsOfCommand } from './command-effects';
import { confinesUnder, leftToReading, needsSandbox, triesFirst } from './confinement';
import { effectsOfEdit } from './edit-effects';
import { planEdit, priorOf, targetOf } from './edit-plan';
import { EffectResolver } from './effect-resolver';
import { DiskRepositoryFacts } from './repository-facts';
import { isAgentsScript, scriptDigests } from './scripts';
import { effectsOfName, effectsOfTool } from './tool-effects';

export interface AssessorParts {
  workspaceInfo: WorkspaceInfo;
  policies: PolicySource;
  store: BlobStore;
  authorship: Authorship;
  remembered: Remembered;
  isUnsaved: (path: string) => boolean;
  /** Whether this machine can confine a command. */
  canConfine: () => Promise<boolean>;
  isAgentsPort: (port: number) => boolean;
  activeRun: () => { id: string; scope: string[] } | undefined;
}

export function checkedScope(globs: readonly string[]): string[] {
  for (const glob of globs) {
    const fault = globFault(glob);
    if (fault) throw new UserError(`The scope ${JSON.stringify(glob.slice(0, 80))} ${fault}.`);
  }
  return globs.map(normalizeGlob).filter(Boolean);
}

/** Learns a proposal's effects and asks the firewall about them. It changes nothing. */
export class Assessor {
  constructor(private readonly parts: AssessorParts) {}

  policyContext({ scope = [], within = [] }: Pick<Proposal, 'scope' | 'within'> = {}): PolicyContext {
    const { policy, status } = this.parts.policies.current();
    const run = this.parts.activeRun();
    const scopes = [...policy.scopes, run?.scope ?? [], ...[scope, ...within].map(checkedScope)].filter(
      (globs) => globs.length > 0,
    );
    return { policy, policyDigest: status.digest, scopes, run: run?.id };
  }

  classifier(policy = this.parts.policies.current().policy): Classifier {
    return new Classifier(this.parts.workspaceInfo.places, new DiskRepositoryFacts(), policy.paths);
  }

  resolver({ policy, scopes }: PolicyContext, alsoAgents?: Authorship): EffectResolver {
    const { store, authorship, isUnsaved, isAgentsPort } = this.parts;
    const authorships = alsoAgents ? [authorship, alsoAgents] : [authorship];
    return new EffectResolver({
      classifier: this.classifier(policy),
      scopes,
      authorships,
      store,
      isUnsaved,
      isAgentsPort,
    });
  }

  decisionContext({ policy }: PolicyContext): DecisionContext {
    return { policy, label: this.parts.workspaceInfo.label };
  }

  /** Never throws: whatever goes wrong is a BLOCK that names the cause. `suppose` tries another policy out. */
  async assess(proposal: Proposal, suppose = (policy: Policy) => policy): Promise<Assessment> {
    let terms = this.policyContext();
    try {
      terms = this.policyContext(proposal);
      terms.policy = suppose(terms.policy);
      const learning = await this.learn(proposal, terms);
      learning.effects.push(...effectsOfName(proposal.call?.name, terms.policy));
      const decision = decide(learning.effects, {
        ...this.decisionContext(terms),
        policyFault: this.parts.policies.current().fault,
      });
      return { proposal, terms, ...learning, decision };
    } catch (error) {
      const isLimit = error instanceof LimitError;
      if (!isLimit && !(error instanceof UserError)) console.error(error);
      const decision: Decision = {
        verdict: 'BLOCK',
        rule: isLimit ? 'limit' : 'error',
        reason: isLimit ? error.message : `Firebreak could not judge this: ${messageOf(error)}`,
      };
      return { proposal, terms, effects: [], learnt: 'not-measured', decision, target: '', prior: '' };
    }
  }

  /** The target and prior content as they are at this instant. */
  locate(
    { action }: Proposal,
    terms: PolicyContext,
    scripts: readonly string[] = [],
  ): Pick<Assessment, 'plan' | 'target' | 'prior'> {
    if (action.kind !== 'edit') return { target: '', prior: digestOf(scriptDigests(scripts)) };
    const plan = planEdit(action.changes, this.resolver(terms));
    return { plan, target: targetOf(plan), prior: priorOf(plan) };
  }

  private async learn(
    proposal: Proposal,
    terms: PolicyContext,
  ): Promise<Omit<Assessment, 'proposal' | 'terms' | 'decision'>> {
    const { action, env = {} } = proposal;
    const resolver = this.resolver(terms);
    if (action.kind === 'edit') {
      const plan = planEdit(action.changes, resolver);
      return {
        plan,
        target: targetOf(plan),
        prior: priorOf(plan),
        effects: await effectsOfEdit(plan, resolver),
        learnt: 'stated',
      };
    }
    const read: CommandEffects & Confinement =
      action.kind === 'command'
        ? await this.readCommand(proposal, action, resolver, terms)
        : {
            effects: effectsOfTool(action, resolver, terms.policy, () =>
              knownSecrets(this.parts.workspaceInfo, env),
            ),
            scripts: new Set(),
            repositories: new Map(),
            installs: false,
            leavesSandbox: false,
          };
    const scripts = [...read.scripts];
    const trust = { ...coveredBy(action, read.effects), scripts: scriptDigests(scripts) };
    const isRemembered = this.parts.remembered.covers(trust, (path) => isAgentsScript(path, resolver));
    // Nothing that a person remembers can lift a block.
    const known =
      isRemembered && decide(read.effects, this.decisionContext(terms)).verdict === 'QUARANTINE'
        ? waived(read.effects)
        : read.effects;
    const effects = read.isConfined ? leftToReading(known, terms.policy, resolver.classifier) : known;
    const whollyRead =
      !read.isConfined &&
      !hasHazard(known, 'opaque') &&
      !hasHazard(known, 'trusted') &&
      !hasHazard(known, 'needs-review');
    return {
      ...this.locate(proposal, terms, scripts),
      effects,
      repositories: read.repositories,
      trust,
      isConfined: read.isConfined,
      isPartlyTrusted: hasHazard(known, 'opaque'),
      learnt: !whollyRead ? 'not-measured' : action.kind === 'command' ? 'read' : 'stated',
    };
  }

  private async readCommand(
    { wraps, env = {} }: Proposal,
    action: CommandAction,
    resolver: EffectResolver,
    { policy }: PolicyContext,
  ): Promise<CommandEffects & Confinement> {
    const { remembered, canConfine } = this.parts;
    const readIn = (cwd: string | undefined) =>
      effectsOfCommand({ ...action, cwd }, env, resolver, policy, remembered);
    const mayConfine = wraps === true && action.shell === 'posix' && confinesUnder(policy);
    // The sandbox sees what a command does, wherever its terminal turns out to be.
    const read = await readIn(
      action.cwd ?? (mayConfine && !triesFirst(policy) ? resolver.classifier.places.roots[0] : undefined),
    );
    if (mayConfine && needsSandbox(read) && (await canConfine())) return { ...read, isConfined: true };
    return mayConfine && action.cwd === undefined ? readIn(undefined) : read;
  }
}

type Confinement = Pick<Assessment, 'isConfined'>;

/** Such an action needs no checkpoint, and a held agent may still take it. */
export const isPureRead = ({ effects, learnt, plan }: Assessment): boolean =>
  !plan && learnt !== 'measured' && learnt !== 'not-measured' && onlyReads(effects);
