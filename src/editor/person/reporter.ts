import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Activity } from '../../protocol/guard-api';
import type { GuardLink } from '../guard-link';
import type { Authorship } from './authorship';

/** The longest that a person waits for the guard. VS Code drops save listeners that take 1.5 s. */
const PATIENCE_MS = 1000;
const MAX_MISSED = 1000;

export interface OpenActivity {
  /** Resolves when the guard has taken note, or has had its chance to. */
  noted: Promise<unknown>;
  end(): void;
}

const patiently = (work: Thenable<unknown>): Promise<unknown> =>
  Promise.race([work, sleep(PATIENCE_MS)]).catch(() => undefined);

/** Tells the guard what the person does. It never fails, and says it all again to a restarted guard. */
export class Reporter implements vscode.Disposable {
  private readonly open = new Map<string, Activity>();
  /** Saves and Explorer actions that ended while the guard was away. */
  private readonly missed = new Map<string, Activity>();
  private sentUnsaved?: string;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly link: GuardLink,
    private readonly authorship: Authorship,
  ) {
    const { workspace } = vscode;
    const sendUnsaved = () => this.sendUnsaved();
    this.subscription = vscode.Disposable.from(
      link.onDidConnect(() => this.catchUp()),
      workspace.onDidChangeTextDocument(sendUnsaved),
      workspace.onDidOpenTextDocument(sendUnsaved),
      workspace.onDidCloseTextDocument(sendUnsaved),
      workspace.onDidChangeNotebookDocument(sendUnsaved),
      workspace.onDidSaveNotebookDocument(sendUnsaved),
      workspace.onDidCloseNotebookDocument(sendUnsaved),
    );
    this.sendUnsaved();
  }

  begin(activity: Activity): OpenActivity {
    const id = randomUUID();
    this.open.set(id, activity);
    const noted = this.connected ? patiently(this.link.call('beginActivity', { id, activity })) : undefined;
    return { noted: Promise.resolve(noted), end: () => this.end(id) };
  }

  /** Requests keep their order, so whatever is sent after this finds the guard up to date. */
  sendUnsaved(): void {
    if (!this.connected) return;
    const paths = this.authorship.unsavedPaths();
    if (JSON.stringify(paths) === this.sentUnsaved) return;
    this.sentUnsaved = JSON.stringify(paths);
    this.link.call('unsaved', { paths }).catch(() => (this.sentUnsaved = undefined));
  }

  /** A round trip to the workbench brings in the events that are still on their way here. */
  async flush(): Promise<void> {
    await patiently(vscode.commands.executeCommand('noop'));
    this.sendUnsaved();
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private get connected(): boolean {
    return this.link.state.kind === 'up';
  }

  private end(id: string): void {
    const activity = this.open.get(id);
    if (!activity) return;
    this.open.delete(id);
    const miss = () => {
      if (activity.kind === 'files' && this.missed.size < MAX_MISSED) this.missed.set(id, activity);
    };
    if (this.connected) this.link.call('endActivity', { id }).catch(miss);
    else miss();
  }

  private catchUp(): void {
    this.sentUnsaved = undefined;
    this.sendUnsaved();
    const missed = [...this.missed];
    this.missed.clear();
    for (const [id, activity] of missed) this.open.set(id, activity);
    for (const [id, activity] of this.open) void patiently(this.link.call('beginActivity', { id, activity }));
    for (const [id] of missed) this.end(id);
  }
}
