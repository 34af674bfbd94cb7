import * as vscode from 'vscode';
import type { AgentHealth } from '../core/agent-health';
import type { Interception } from '../core/interception';
import type { ForkStatus } from '../core/measurement';
import { progressText } from '../core/storage-text';
import { inertLine } from '../core/visible-text';
import type { GuardLink, LinkState } from './guard-link';
import { HookAgents } from './panel/hook-agents';

export interface Agents {
  readonly interceptions: Interception[];
  readonly onDidChange: vscode.Event<unknown>;
}

interface Headline {
  icon: string;
  text: string;
  detail: string;
  alarm?: 'warning' | 'error';
}

export const waitingCount = (state: LinkState): number =>
  state.kind === 'up' ? state.status.pending.length : 0;

export const waitingSentence = (count: number): string =>
  count === 1 ? '1 action is waiting for your review.' : `${count} actions are waiting for your review.`;

const namesOf = (agents: { name: string }[]): string => agents.map(({ name }) => name).join(', ');

function forkCaveat(fork: ForkStatus): Pick<Headline, 'text' | 'detail'> | undefined {
  if (fork.state === 'off')
    return {
      text: 'not measuring',
      detail: 'fork.backend is off: opaque commands run without being measured.',
    };
  if (fork.state === 'unavailable')
    return { text: 'no fork', detail: `Commands that need measuring are blocked: ${fork.cause}.` };
}

/** The most pressing true thing to say about a workspace. */
export function headline(
  state: LinkState,
  interceptions: Interception[],
  hookAgents: AgentHealth[],
): Headline {
  if (state.kind === 'starting')
    return { icon: 'loading~spin', text: 'starting', detail: 'The guard is starting.' };
  if (state.kind === 'unavailable')
    return { icon: 'circle-slash', text: 'not guarding', detail: state.cause };
  if (state.kind === 'down') {
    const detail = `${state.cause} Guarded actions are refused until it is back.`;
    return { icon: 'error', text: 'guard down', detail, alarm: 'error' };
  }

  const { policy, holds, pending, run, fork, checkpoints } = state.status;
  const [problem] = policy.problems;
  if (problem) {
    const detail = `Writes are closed. ${problem.file}:${problem.line}: ${problem.message}`;
    return { icon: 'error', text: 'policy error', detail, alarm: 'error' };
  }
  const waiting = `${pending.length} waiting`;
  if (holds[0]) {
    const text = pending.length ? `held, ${waiting}` : 'held';
    return { icon: 'debug-pause', text, detail: holds[0].reason, alarm: 'error' };
  }
  if (pending.length)
    return { icon: 'bell-dot', text: waiting, detail: waitingSentence(pending.length), alarm: 'warning' };
  if (checkpoints.state === 'taking')
    return {
      icon: 'loading~spin',
      text: `first checkpoint, ${checkpoints.paths.toLocaleString('en')} paths`,
      detail: `Taking the first checkpoint: ${progressText(checkpoints)}`,
    };

  const guarded = interceptions.filter((agent) => agent.state === 'intercepted');
  const missed = interceptions.filter((agent) => agent.state === 'not-intercepted');
  const connected = hookAgents.filter((agent) => agent.state === 'connected');
  const silent = hookAgents.filter((agent) => agent.state === 'not-firing');
  const caveat = forkCaveat(fork);
  const qualified = (text: string) => (caveat ? `${text}, ${caveat.text}` : text);
  const detail = [
    run && 'A guarded run is active.',
    connected.length && `Connected: ${namesOf(connected)}.`,
    guarded.length && `Intercepted: ${namesOf(guarded)}.`,
    !connected.length && !guarded.length && 'Run "Firebreak: Connect Agents" to guard one.',
    silent.length && `Set up, but not guarded: ${namesOf(silent)}.`,
    missed.length && `Could not intercept: ${namesOf(missed)}.`,
    caveat?.detail,
    checkpoints.failure && `The last checkpoint failed: ${checkpoints.failure}`,
  ]
    .filter(Boolean)
    .join(' ');
  const alarm = missed.length || silent.length || fork.state === 'unavailable' ? 'warning' : undefined;
  if (!guarded.length && !connected.length && !run)
    return { icon: 'debug-disconnect', text: qualified('no agent connected'), detail, alarm };
  const text = [
    'guarding',
    missed.length && `${missed.length} not intercepted`,
    silent.length && `${silent.length} not guarded`,
  ]
    .filter(Boolean)
    .join(', ');
  return { icon: 'shield', text: qualified(text), detail, alarm };
}

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  private readonly subscriptions: vscode.Disposable;

  constructor(link: GuardLink, agents: Agents) {
    const update = () => this.draw(headline(link.state, agents.interceptions, HookAgents.shared.health));
    this.subscriptions = vscode.Disposable.from(
      link.onDidChange(update),
      agents.onDidChange(update),
      HookAgents.shared.onDidChange(update),
    );
    this.item.name = 'Firebreak';
    this.item.command = 'firebreak.showPanel';
    update();
    this.item.show();
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.item.dispose();
  }

  private draw({ icon, text, detail, alarm }: Headline): void {
    this.item.text = `$(${icon}) Firebreak: ${text}`;
    this.item.tooltip = inertLine(detail);
    this.item.backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
  }
}
