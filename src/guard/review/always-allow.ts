import { escape } from 'minimatch';
import { isWrite, type NetworkEffect } from '../../core/effects';
import { isLoopback } from '../../core/policy/hosts';
import type { PolicyEdit } from '../../core/policy/edit';
import type { Policy } from '../../core/policy/policy';
import type { Receipt } from '../../core/receipt';
import type { Assessor } from '../assess/assessor';
import type { Assessment } from '../contracts';

/** `commands.trust` matches a command's first words, so only a line that is nothing but plain words is narrow. */
const PLAIN_COMMAND = /^(?=.*[ /])[\w./@:+,-]+( [\w./@:=+,-]+)*$/;

type Candidate =
  | [section: 'commands', list: 'trust', value: string]
  | ['network', 'allow', string]
  | ['paths', 'workspace', string];

/** The one line of policy that would let this waiting action, and little else, through from now on. */
export async function alwaysAllowing(
  assessment: Assessment,
  receipt: Receipt,
  assessor: Assessor,
): Promise<PolicyEdit | undefined> {
  for (const [section, list, value] of candidatesFor(assessment, receipt)) {
    const widen = (policy: Policy): Policy => {
      const lists = policy[section] as Record<string, string[]>;
      return { ...policy, [section]: { ...lists, [list]: [...(lists[list] ?? []), value] } };
    };
    const { decision } = await assessor.assess(assessment.proposal, widen);
    if (decision.verdict === 'ALLOW') return { keys: [section, list], value, isItem: true };
  }
  return undefined;
}

export function alwaysAllowingHost({ host, port }: NetworkEffect): PolicyEdit | undefined {
  const value = isLoopback(host) ? `${host}:${port}` : host;
  return /^[\w./:-]+$/.test(value)
    ? { keys: ['network', 'allow'], value: value.toLowerCase(), isItem: true }
    : undefined;
}

function* candidatesFor(
  { proposal: { action }, effects }: Assessment,
  receipt: Receipt,
): Generator<Candidate> {
  const only = (values: string[]) => (new Set(values).size === 1 ? values[0] : undefined);
  const host = only(
    effects.flatMap((effect) => (effect.kind === 'network' && !effect.approved ? [effect.host] : [])),
  );
  if (host && /^[\w.-]+$/.test(host)) yield ['network', 'allow', host.toLowerCase()];
  const file = only(
    effects
      .filter(isWrite)
      .flatMap((effect) =>
        effect.class === 'sensitive' && effect.operation !== 'delete' && !effect.directory
          ? [effect.path]
          : [],
      ),
  );
  if (file && !/[{}\n]/.test(file))
    yield ['paths', 'workspace', escape(file.replaceAll('\\', '/'), { windowsPathsNoEscape: true })];
  // Remembering that a secret is loaded keeps the fork, which trusting the command would skip.
  if (receipt.trust?.summary) return;
  // With no trust offer, the fork saw a write or a loss that must be judged each time. A redacted line holds a secret.
  if (
    action.kind === 'command' &&
    receipt.trust &&
    receipt.summary === action.command &&
    PLAIN_COMMAND.test(action.command.trim())
  )
    yield ['commands', 'trust', action.command.trim()];
}
