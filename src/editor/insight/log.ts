import { join } from 'node:path';
import * as vscode from 'vscode';
import { redactByShape, secretsInEnvironment } from '../../core/secrets';
import { visibleLine } from '../../text/visible-text';
import type { GuardLink } from '../guard-link';
import { followFile } from './follow-file';
import { connectionLine, factsOf, receiptLine, type Fact, type LogLine } from './log-lines';
import type { ReceiptFeed } from './receipt-feed';

/** The Firebreak output channel. */
export class Log implements vscode.Disposable {
  private opened?: vscode.LogOutputChannel;
  private readonly subscriptions: vscode.Disposable[];
  private guardLog?: { file: string; following: vscode.Disposable };
  private connection?: string;
  private facts = new Map<string, Fact>();

  constructor(
    private readonly link: GuardLink,
    feed: ReceiptFeed,
  ) {
    this.subscriptions = [
      link.onDidChange(() => this.update()),
      feed.onDidFile((receipt) => this.write(receiptLine(receipt))),
    ];
    // Before the guard starts, so that its reason for not starting is seen.
    this.followGuard();
  }

  show(): void {
    this.update();
    this.channel.show();
  }

  dispose(): void {
    for (const each of [...this.subscriptions, this.guardLog?.following, this.opened]) each?.dispose();
  }

  private get channel(): vscode.LogOutputChannel {
    return (this.opened ??= vscode.window.createOutputChannel('Firebreak', { log: true }));
  }

  /** Every line passes here, so that none holds a line break or a credential. */
  private write([level, text]: LogLine): void {
    this.channel[level](visibleLine(redactByShape(text, secretsInEnvironment(process.env))));
  }

  private update(): void {
    const { state } = this.link;
    const connection = connectionLine(state);
    if (connection[1] !== this.connection) {
      this.connection = connection[1];
      this.write(connection);
      this.followGuard();
    }
    if (state.kind !== 'up') return;
    const facts = new Map(factsOf(state.status).map((fact) => [fact.line[1], fact]));
    const endings = new Set([...facts.values()].map(({ ended }) => ended));
    for (const { ended } of this.facts.values())
      if (ended && !endings.has(ended)) this.write(['info', ended]);
    for (const [text, { line }] of facts) if (!this.facts.has(text)) this.write(line);
    this.facts = facts;
  }

  private followGuard(): void {
    try {
      const file = join(this.link.locate().workspace.stateDir, 'guard.log');
      if (file === this.guardLog?.file) return;
      this.guardLog?.following.dispose();
      const following = followFile(file, (line) => this.write(['error', `guard.log: ${line}`]));
      this.guardLog = { file, following };
    } catch {
      // The connection's own line says why this window has no guard.
    }
  }
}
