import * as vscode from 'vscode';
import type { GuardLink } from '../guard-link';
import { waitingCount, waitingSentence } from '../status-bar';
import type { Panel } from './panel';

/** Says that the real workspace has items waiting: a badge, and one notification if the panel is hidden. */
export class WaitingAlert implements vscode.Disposable {
  /** A webview has no badge until it is first opened, so a tree view that is never shown stands in. */
  private readonly standIn = vscode.window.createTreeView<vscode.TreeItem>('firebreak.badge', {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item) => item },
  });
  private readonly subscriptions: vscode.Disposable;
  private known = new Set<string>();
  private notified = false;

  constructor(
    private readonly link: GuardLink,
    private readonly panel: Panel,
  ) {
    const update = () => {
      this.drawBadge();
      this.notify();
    };
    this.subscriptions = vscode.Disposable.from(link.onDidChange(update), panel.onDidChangeView(update));
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.standIn.dispose();
  }

  private drawBadge(): void {
    const value = waitingCount(this.link.state);
    // Zero clears a webview's badge; `undefined` leaves the last number showing.
    const badge = { value, tooltip: value ? waitingSentence(value) : '' };
    if (this.panel.view) this.panel.view.badge = badge;
    this.standIn.badge = value && !this.panel.view ? badge : undefined;
  }

  private notify(): void {
    if (this.link.state.kind !== 'up') return;
    const ids = this.link.state.status.pending.map(({ id }) => id);
    const arrived = ids.some((id) => !this.known.has(id));
    this.known = new Set(ids);
    if (!ids.length || this.panel.showsWorkspace) this.notified = false;
    else if (arrived && !this.notified) {
      this.notified = true;
      void vscode.window
        .showInformationMessage('Firebreak: an agent is waiting for your review.', 'Review')
        .then((choice) => choice && this.panel.startReview());
    }
  }
}
