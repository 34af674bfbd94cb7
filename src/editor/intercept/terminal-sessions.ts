import * as vscode from 'vscode';
import type { Channel } from './channel';
import { TerminalSession, type TerminalContext } from './terminal-session';

/** Follows every terminal, and passes its events to the sessions that agents have with it. */
export class TerminalSessions implements vscode.Disposable {
  private readonly sessions = new WeakMap<vscode.Terminal, Map<string, TerminalSession>>();
  private readonly busy = new WeakSet<vscode.Terminal>();
  private readonly subscription = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
      this.busy.add(terminal);
      for (const session of this.allOf(terminal)) session.started(execution);
    }),
    vscode.window.onDidEndTerminalShellExecution(({ terminal, execution, exitCode }) => {
      this.busy.delete(terminal);
      for (const session of this.allOf(terminal)) session.ended(execution, exitCode);
    }),
    vscode.window.onDidCloseTerminal((terminal) =>
      this.allOf(terminal).forEach((session) => session.close()),
    ),
  );

  constructor(
    private readonly channel: Channel,
    private readonly dist: string,
  ) {}

  contextOf(agent: string): TerminalContext {
    return { agent, channel: this.channel, dist: this.dist, isBusy: (terminal) => this.busy.has(terminal) };
  }

  of(agent: string, terminal: vscode.Terminal): TerminalSession {
    const sessions = this.sessions.get(terminal) ?? new Map<string, TerminalSession>();
    const session = sessions.get(agent) ?? new TerminalSession(this.contextOf(agent), terminal);
    this.sessions.set(terminal, sessions.set(agent, session));
    return session;
  }

  isAgents({ terminal, execution }: vscode.TerminalShellExecutionStartEvent): boolean {
    return this.allOf(terminal).some((session) => session.claims(execution));
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private allOf(terminal: vscode.Terminal): TerminalSession[] {
    return [...(this.sessions.get(terminal)?.values() ?? [])];
  }
}
