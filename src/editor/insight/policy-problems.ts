import * as vscode from 'vscode';
import type { PolicyStatus } from '../../protocol/guard-api';
import { visibleLine } from '../../text/visible-text';
import type { GuardLink } from '../guard-link';
import { uriOf } from './places';

/** The editor cuts a range to its line. */
const END_OF_LINE = 10_000;

function diagnostic(line: number, message: string, severity: vscode.DiagnosticSeverity): vscode.Diagnostic {
  const row = Math.max(line - 1, 0);
  const range = new vscode.Range(row, 0, row, END_OF_LINE);
  return Object.assign(new vscode.Diagnostic(range, visibleLine(message), severity), { source: 'Firebreak' });
}

/** Shows the guard's own reading of the saved policy files in Problems. */
export class PolicyProblems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection('firebreak');
  private readonly subscription: vscode.Disposable;
  private shown = '';

  constructor(link: GuardLink) {
    this.subscription = link.onDidChange(() =>
      this.show(link.state.kind === 'up' ? link.state.status.policy : { problems: [], unaccepted: [] }),
    );
  }

  dispose(): void {
    this.subscription.dispose();
    this.collection.dispose();
  }

  private show({ problems, unaccepted }: Pick<PolicyStatus, 'problems' | 'unaccepted'>): void {
    const content = JSON.stringify([problems, unaccepted]);
    if (content === this.shown) return;
    this.shown = content;
    // Problems does not list the severity Hint.
    const { Error, Information } = vscode.DiagnosticSeverity;
    const entry = (file: string, found: vscode.Diagnostic): [vscode.Uri, vscode.Diagnostic[]] => [
      uriOf(file),
      [found],
    ];
    this.collection.clear();
    this.collection.set([
      ...problems.map(({ file, line, message }) =>
        entry(file, diagnostic(line, `${message}. Agents cannot write until this is mended.`, Error)),
      ),
      ...unaccepted.map(({ file, loosens }) => {
        const message = `This would loosen ${loosens.join(', ')}. That part applies once you accept it in the Firebreak panel.`;
        return entry(file, diagnostic(1, message, Information));
      }),
    ]);
  }
}
