import * as vscode from 'vscode';
import type { GuardLink } from '../guard-link';
import { Badges } from './badges';
import { registerExplain } from './explain';
import { Log } from './log';
import { PolicyProblems } from './policy-problems';
import { ReceiptFeed } from './receipt-feed';

/** Explorer badges, policy problems, "Explain" and the log. It only subscribes: all work waits for the guard. */
export function registerInsight(context: vscode.ExtensionContext, link: GuardLink): void {
  const feed = new ReceiptFeed(link);
  const log = new Log(link, feed);
  context.subscriptions.push(
    feed,
    log,
    new Badges(link, feed),
    new PolicyProblems(link),
    registerExplain(link),
    vscode.commands.registerCommand('firebreak.showLog', () => log.show()),
  );
}
