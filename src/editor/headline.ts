import type { GuardStatus } from '../protocol/guard-api';
import type { AgentHealth } from '../protocol/panel/agent-health';
import type { Interception } from '../protocol/panel/interception';
import { sandboxHealth } from '../text/sandbox-health';
import { progressText } from '../text/storage-text';
import type { LinkState } from './guard-link';

/** All that the status bar depends on. */
export interface Situation {
  link: LinkState;
  interceptions: Interception[];
  hookAgents: AgentHealth[];
  folders: { roots: string[]; refusals: string[] };
  isRemote: boolean;
  isTrusted: boolean;
}

export interface Headline {
  icon: string;
  text: string;
  detail: string;
  alarm?: 'warning' | 'error';
}

export const REMOTE_NOTE =
  'Firebreak runs on the remote machine: an agent that runs on your own is not guarded from here.';
const RESTRICTED_NOTE = "Restricted Mode: this workspace's own settings for Firebreak are ignored.";
const OBSERVE_NOTE =
  'Observe-only mode: verdicts are recorded, and nothing but tampering with Firebreak is stopped.';

export const waitingSentence = (count: number): string =>
  count === 1 ? '1 action is waiting for your review.' : `${count} actions are waiting for your review.`;

const namesOf = (agents: { name: string }[]): string => agents.map(({ name }) => name).join(', ');
const joined = (separator: string, ...parts: (string | false | 0 | undefined)[]): string =>
  parts.filter(Boolean).join(separator);

/** The most pressing true thing to say about a window. */
export function headlineFor(situation: Situation): Headline {
  const main = mainHeadline(situation);
  const { isRemote, isTrusted } = situation;
  return {
    ...main,
    detail: joined(' ', main.detail, !isTrusted && RESTRICTED_NOTE, isRemote && REMOTE_NOTE),
  };
}

function mainHeadline(situation: Situation): Headline {
  const { link, folders } = situation;
  if (link.kind === 'starting')
    return { icon: 'loading~spin', text: 'starting', detail: 'The guard is starting.' };
  if (link.kind === 'unavailable')
    return folders.roots.length + folders.refusals.length === 0
      ? { icon: 'circle-slash', text: 'no folder', detail: link.cause }
      : { icon: 'circle-slash', text: 'not guarding', detail: link.cause, alarm: 'warning' };
  if (link.kind === 'down') {
    const detail = `${link.cause} Guarded actions are refused until it is back.`;
    return { icon: 'error', text: 'guard down', detail, alarm: 'error' };
  }

  const { policy } = link.status;
  const [problem] = policy.problems;
  if (problem) {
    const detail = `Writes are closed. ${problem.file}:${problem.line}: ${problem.message}`;
    return { icon: 'error', text: 'policy error', detail, alarm: 'error' };
  }
  const isObserving = policy.effective.mode === 'observe';
  const { icon, text, detail, alarm } =
    interruption(link.status) ?? coverage(link.status, situation, isObserving ? '' : 'guarding');
  if (!isObserving) return { icon, text, detail, alarm };
  return {
    icon: 'eye',
    text: joined(', ', 'observe only', text),
    detail: `${OBSERVE_NOTE} ${detail}`,
    alarm: alarm ?? 'warning',
  };
}

/** What keeps an agent from going on. */
function interruption({ holds, pending, checkpoints }: GuardStatus): Headline | undefined {
  const waiting = pending.length && `${pending.length} waiting`;
  if (holds[0])
    return {
      icon: 'debug-pause',
      text: joined(', ', 'held', waiting),
      detail: holds[0].reason,
      alarm: 'error',
    };
  if (waiting)
    return { icon: 'bell-dot', text: waiting, detail: waitingSentence(pending.length), alarm: 'warning' };
  if (checkpoints.state === 'taking')
    return {
      icon: 'loading~spin',
      text: `first checkpoint, ${checkpoints.paths.toLocaleString('en')} paths`,
      detail: `Taking the first checkpoint: ${progressText(checkpoints)}`,
    };
}

/** Who and what is covered, with every gap. */
function coverage(
  status: GuardStatus,
  { interceptions, hookAgents, folders: { refusals } }: Situation,
  claim: string,
): Headline {
  const { run, checkpoints } = status;
  const guarded = interceptions.filter((agent) => agent.state === 'intercepted');
  const missed = interceptions.filter((agent) => agent.state === 'not-intercepted');
  const connected = hookAgents.filter((agent) => agent.state === 'connected');
  const silent = hookAgents.filter((agent) => agent.state === 'not-firing');
  const caveat = sandboxCaveat(status);
  const hasAgent = connected.length + guarded.length > 0;
  const isCovering = hasAgent || run !== undefined;
  const text = joined(
    ', ',
    isCovering ? claim : 'no agent connected',
    isCovering && missed.length && `${missed.length} not intercepted`,
    isCovering && silent.length && `${silent.length} not guarded`,
    refusals.length && `${refusals.length} ${refusals.length === 1 ? 'folder' : 'folders'} left out`,
    caveat.text,
    checkpoints.failure && 'checkpoint failed',
  );
  const detail = joined(
    ' ',
    run && 'A guarded run is active.',
    connected.length && `Connected: ${namesOf(connected)}.`,
    guarded.length && `Intercepted: ${namesOf(guarded)}.`,
    !hasAgent && 'Run "Firebreak: Connect Agents" to guard one.',
    silent.length && `Set up, but not guarded: ${namesOf(silent)}.`,
    missed.length && `Could not intercept: ${namesOf(missed)}.`,
    ...refusals,
    caveat.detail,
    checkpoints.failure && `The last checkpoint failed: ${checkpoints.failure}`,
  );
  const hasGap = missed.length + silent.length + refusals.length > 0 || caveat.isGap || checkpoints.failure;
  return {
    icon: isCovering ? 'shield' : 'debug-disconnect',
    text,
    detail,
    alarm: hasGap ? 'warning' : undefined,
  };
}

/** The level is always in the tooltip, and in the text where it is not the staged one. */
function sandboxCaveat(status: GuardStatus): { text?: string; detail?: string; isGap: boolean } {
  const { level, summary, noFork } = sandboxHealth(status);
  const detail = joined(' ', level !== 'untried' && summary, noFork?.cost);
  if (status.fork.state === 'off') return { text: 'sandbox off', detail, isGap: false };
  if (level === 'none') return { text: 'no sandbox', detail, isGap: true };
  if (noFork?.blocksAll) return { text: 'no fork', detail, isGap: true };
  return { text: level === 'fenced' || level === 'landlock' ? 'fenced' : undefined, detail, isGap: false };
}
