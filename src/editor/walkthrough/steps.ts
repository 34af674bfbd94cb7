import * as vscode from 'vscode';
import type { DemoSession } from '../panel/demo-session';
import { HookAgents } from '../panel/hook-agents';
import type { Agents } from '../status-bar';

type Step = 'connect' | 'fork' | 'demo' | 'policy' | 'test';

/** Ticks the walkthrough's steps on their results. By default VS Code would tick one when its button is pressed. */
export class Steps implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;

  constructor(agents: Agents, demo: DemoSession) {
    const checkAgents = () => {
      const states = [...HookAgents.shared.health, ...agents.interceptions].map(({ state }) => state);
      if (states.includes('connected') || states.includes('intercepted')) this.complete('connect');
    };
    this.subscriptions = vscode.Disposable.from(
      agents.onDidChange(checkAgents),
      HookAgents.shared.onDidChange(checkAgents),
      demo.onDidChange(() => demo.current?.progress.finished && this.complete('demo')),
    );
    checkAgents();
  }

  complete(step: Step): void {
    void vscode.commands.executeCommand('setContext', `firebreak.done.${step}`, true);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
