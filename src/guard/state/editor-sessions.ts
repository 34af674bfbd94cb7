import { isAtOrBelow } from '../../core/paths';
import { resolveEntry, resolvePath } from '../../platform/resolve-path';
import type { Peer } from '../../platform/rpc';
import type { Activity, EditorApi, InputApi } from '../../protocol/guard-api';

export type EditorPeer = Peer<EditorApi & InputApi>;

const FLUSH_TIMEOUT_MS = 5000;
/** A terminal command that has run this long is taken for a server or watcher, not for the person's hands. */
const HANDS_ON_MS = 60_000;
const AGENT_PROGRAM =
  /(^|[\s/])(claude(-code)?|codex|gemini(-cli)?|copilot|cursor-agent|aider|opencode|goose|amp|cline)(@\S+)?(\s|$)/;
const INTERACTIVE_PROGRAM =
  /^\s*(sudo\s+)?(n?vim?|nano|emacs|hx|micro|git|lazygit|tig|tmux|screen|mc|((ba|z|fi)?sh\s*$))\b/;

export type OpenActivity = Activity & { since: number };

interface EditorSession {
  roots: string[];
  unsaved: Set<string>;
  activities: Map<string, OpenActivity>;
}

/** The attached editor windows, and what the person is doing in them. */
export class EditorSessions {
  private readonly sessions = new Map<EditorPeer, EditorSession>();
  private finishedCommands: { command: string; at: number }[] = [];

  get all(): EditorPeer[] {
    return [...this.sessions.keys()];
  }

  get roots(): string[] {
    return [...this.sessions.values()].flatMap((session) => session.roots);
  }

  attach(editor: EditorPeer, roots: string[]): void {
    this.sessions.set(editor, { roots, unsaved: new Set(), activities: new Map() });
    void editor.closed.then(() => this.sessions.delete(editor));
  }

  isAttached(editor: EditorPeer): boolean {
    return this.sessions.has(editor);
  }

  setUnsaved(editor: EditorPeer, paths: readonly string[]): void {
    this.sessionOf(editor).unsaved = new Set(paths.map((path) => resolvePath(path)));
  }

  readonly isUnsaved = (path: string): boolean => this.withUnsaved(path) !== undefined;

  withUnsaved(path: string): EditorPeer | undefined {
    for (const [editor, { unsaved }] of this.sessions) if (unsaved.has(path)) return editor;
    return undefined;
  }

  begin(editor: EditorPeer, id: string, activity: Activity): void {
    const resolved =
      activity.kind === 'files'
        ? {
            ...activity,
            paths: [...new Set(activity.paths.flatMap((path) => [resolveEntry(path), resolvePath(path)]))],
          }
        : activity;
    if (resolved.kind === 'terminal' && AGENT_PROGRAM.test(resolved.command.split(/\s+-|["']/)[0] ?? ''))
      return;
    this.sessionOf(editor).activities.set(id, { ...resolved, since: Date.now() });
  }

  dismiss(editor: EditorPeer, id: string): void {
    this.sessions.get(editor)?.activities.delete(id);
  }

  /** The activity stays open, and so its changes stay the person's, until `account` is done with it. */
  async end(
    editor: EditorPeer,
    id: string,
    account: (activity: OpenActivity) => Promise<void>,
  ): Promise<void> {
    const { activities } = this.sessionOf(editor);
    const activity = activities.get(id);
    if (!activity) return;
    if (activity.kind === 'terminal')
      this.finishedCommands = [
        ...this.finishedCommands.slice(-100),
        { command: activity.command, at: Date.now() },
      ];
    try {
      await account(activity);
    } finally {
      activities.delete(id);
    }
  }

  /** Tests for the paths that a person is saving or moving right now. */
  busyPaths(): (path: string) => boolean {
    return isAtOrBelow(
      this.activities().flatMap((activity) => (activity.kind === 'files' ? activity.paths : [])),
    );
  }

  /** The person's terminal commands that may have written something since a time. */
  commandsSince(time: number): string[] {
    const running = this.activities().flatMap((activity) =>
      activity.kind === 'terminal' &&
      (time - activity.since < HANDS_ON_MS || INTERACTIVE_PROGRAM.test(activity.command))
        ? [activity.command]
        : [],
    );
    return [
      ...running,
      ...this.finishedCommands.filter(({ at }) => at >= time).map(({ command }) => command),
    ];
  }

  /** Whether a terminal command has just started, and is worth waiting for. */
  isMidCommand(): boolean {
    return this.activities().some(
      (activity) => activity.kind === 'terminal' && Date.now() - activity.since < HANDS_ON_MS,
    );
  }

  /** Waits for the windows to report what the person has done. False if one of them does not answer. */
  async flush(): Promise<boolean> {
    if (this.sessions.size === 0) return true;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, FLUSH_TIMEOUT_MS, false)));
    const answered = Promise.allSettled(this.all.map((editor) => editor.call('flush', {}))).then(() => true);
    return Promise.race([answered, late]).finally(() => clearTimeout(timer));
  }

  private activities() {
    return [...this.sessions.values()].flatMap((session) => [...session.activities.values()]);
  }

  private sessionOf(editor: EditorPeer): EditorSession {
    const session = this.sessions.get(editor);
    if (!session) throw new Error('Only an attached editor window can report this.');
    return session;
  }
}
