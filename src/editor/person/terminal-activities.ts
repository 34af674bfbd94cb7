import * as vscode from 'vscode';
import type { OpenActivity, Reporter } from './reporter';

/** Reports the commands that a person runs in the editor's terminals. */
export function watchTerminalActivities(
  reporter: Reporter,
  isAgents: (event: vscode.TerminalShellExecutionStartEvent) => boolean,
): vscode.Disposable {
  const running = new Map<vscode.Terminal, OpenActivity>();

  function end(terminal: vscode.Terminal): void {
    running.get(terminal)?.end();
    running.delete(terminal);
  }

  return vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution((event) => {
      end(event.terminal);
      if (isAgents(event)) return;
      const command = event.execution.commandLine.value;
      running.set(event.terminal, reporter.begin({ kind: 'terminal', command }));
    }),
    vscode.window.onDidEndTerminalShellExecution(({ terminal }) => end(terminal)),
    vscode.window.onDidCloseTerminal(end),
  );
}
