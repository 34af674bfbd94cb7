import * as vscode from 'vscode';
import type { Receipt } from '../../core/receipt';
import type { GuardLink } from '../guard-link';

const FIRST_PAGE = 8;
const LATER_PAGE = 200;
/** The most receipts that one look reports, and that are remembered. */
const LIMIT = 2000;

/** A receipt is filed again whenever it moves on. */
const stageOf = ({ id, at, outcome, review, dispatch }: Receipt): string =>
  [id, at, outcome, review?.result, dispatch?.at].join(' ');

/** The receipts that are filed or move on after this window first reaches the guard, oldest first. */
export class ReceiptFeed implements vscode.Disposable {
  private readonly filed = new vscode.EventEmitter<Receipt>();
  readonly onDidFile = this.filed.event;
  private readonly subscription: vscode.Disposable;
  private readonly startedAt = new Date().toISOString();
  private known: string[] = [];
  private looking = false;
  private behind = false;

  constructor(private readonly link: GuardLink) {
    this.subscription = link.onDidChange(() => void this.catchUp());
  }

  dispose(): void {
    this.subscription.dispose();
    this.filed.dispose();
  }

  private async catchUp(): Promise<void> {
    this.behind = true;
    if (this.looking) return;
    this.looking = true;
    while (this.behind && this.link.state.kind === 'up') {
      this.behind = false;
      // A lost connection ends in another change, which looks again.
      for (const receipt of await this.unseen().catch(() => [])) this.filed.fire(receipt);
    }
    this.looking = false;
  }

  private async unseen(): Promise<Receipt[]> {
    const known = new Set(this.known);
    const isOld = (receipt: Receipt) =>
      known.size > 0 ? known.has(stageOf(receipt)) : receipt.at < this.startedAt;
    const fresh: Receipt[] = [];
    let page = await this.link.call('receipts', { limit: FIRST_PAGE });
    for (;;) {
      const end = page.receipts.findIndex(isOld);
      fresh.push(...(end < 0 ? page.receipts : page.receipts.slice(0, end)));
      if (end >= 0 || page.next === undefined || fresh.length >= LIMIT) break;
      page = await this.link.call('receipts', { limit: LATER_PAGE, before: page.next });
    }
    this.known = [...new Set([...[...fresh, ...page.receipts].map(stageOf), ...known])].slice(0, LIMIT);
    return fresh.reverse();
  }
}
