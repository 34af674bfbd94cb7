import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Question } from '../../protocol/panel/panel-messages';

const ANSWER_WITHIN_MS = 120_000;

/** Confirmations that wait in the panel, where no command can answer them. Silence means no. */
export class Questions implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<'asked' | 'answered'>();
  readonly onDidChange = this.changes.event;
  private readonly waiting = new Map<string, { text: string; settle(confirmed: boolean): void }>();

  get open(): Question[] {
    return [...this.waiting].map(([id, { text }]) => ({ id, text }));
  }

  ask(text: string): Promise<boolean> {
    return new Promise((resolve) => {
      const id = randomUUID();
      const deadline = setTimeout(() => this.answer(id, false), ANSWER_WITHIN_MS);
      const settle = (confirmed: boolean) => {
        clearTimeout(deadline);
        resolve(confirmed);
      };
      this.waiting.set(id, { text, settle });
      this.changes.fire('asked');
    });
  }

  answer(id: string, confirmed: boolean): void {
    this.waiting.get(id)?.settle(confirmed);
    if (this.waiting.delete(id)) this.changes.fire('answered');
  }

  dispose(): void {
    this.changes.dispose();
    for (const { id } of this.open) this.answer(id, false);
  }
}
