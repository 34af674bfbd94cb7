import * as vscode from 'vscode';
import type { AgentHealth } from '../protocol/panel/agent-health';
import type { Interception } from '../protocol/panel/interception';
import { inertLine } from '../text/visible-text';
import type { GuardLink, LinkState } from './guard-link';
import { headlineFor, type Headline } from './headline';
import { HookAgents } from './panel/hook-agents';
import { windowFolders } from './window-folders';

export interface Agents {
  readonly interceptions: Interception[];
  readonly onDidChange: vscode.Event<unknown>;
}

export { waitingSentence } from './headline';

export const waitingCount = (state: LinkState): number =>
  state.kind === 'up' ? state.status.pending.length : 0;

export const headline = (
  link: LinkState,
  interceptions: Interception[],
  hookAgents: AgentHealth[],
): Headline =>
  headlineFor({
    link,
    interceptions,
    hookAgents,
    folders: windowFolders(),
    isRemote: vscode.env.remoteName !== undefined,
    isTrusted: vscode.workspace.isTrusted,
  });

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  private readonly subscriptions: vscode.Disposable;
  private isObserving = false;

  constructor(link: GuardLink, agents: Agents) {
    const update = () => {
      this.draw(headline(link.state, agents.interceptions, HookAgents.shared.health));
      this.offerModeSwitch(link.state);
    };
    this.subscriptions = vscode.Disposable.from(
      link.onDidChange(update),
      agents.onDidChange(update),
      vscode.workspace.onDidGrantWorkspaceTrust(update),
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

  private offerModeSwitch(state: LinkState): void {
    const isObserving = state.kind === 'up' && state.status.policy.effective.mode === 'observe';
    if (isObserving === this.isObserving) return;
    this.isObserving = isObserving;
    void vscode.commands.executeCommand('setContext', 'firebreak.observing', isObserving);
  }

  private draw({ icon, text, detail, alarm }: Headline): void {
    this.item.text = `$(${icon}) Firebreak: ${text}`;
    this.item.tooltip = inertLine(detail);
    this.item.backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
  }
}
