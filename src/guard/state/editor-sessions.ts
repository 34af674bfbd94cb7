import { isAtOrBelow } from '../../core/paths';
import { resolveEntry, resolvePath } from '../../platform/resolve-path';
import type { Peer } from '../../platform/rpc';
import type { Activity, WindowApi } from '../../protocol/guard-api';

export type EditorWindow = Peer<WindowApi>;

const FLUSH_TIMEOUT_MS = 5000;
/** A terminal command that has run this long is taken for a server or watcher, not for the person's hands. */
const HANDS_ON_MS = 60_000;
const AGENT_PROGRAM =
  /(^|[\s/])(claude(-code)?|codex|gemini(-cli)?|copilot|cursor-agent|aider|opencode|goose|amp|cline)(@\S+)?(\s|$)/;
const INTERACTIVE_PROGRAM =
  /^\s*(sudo\s+)?(n?vim?|nano|emacs|hx|micro|git|lazygit|tig|tmux|screen|mc|((ba|z|fi)?sh\s*$))\b/;

export type OpenActivity = Activity & { since: number };

interface Presence {
  roots: string[];
  unsaved: Set<string>;
  activities: Map<string, OpenActivity>;
}

/** The attached editor windows, and what the person is doing in them. */
export class People {
  private readonly presences = new Map<EditorWindow, Presence>();
  private finishedCommands: { command: string; at: number }[] = [];

  get windows(): EditorWindow[] {
    return [...this.presences.keys()];
  }

  get roots(): string[] {
    return [...this.presences.values()].flatMap((presence) => presence.roots);
  }

  attach(window: EditorWindow, roots: string[]): void {
    this.presences.set(window, { roots, unsaved: new Set(), activities: new Map() });
    void window.closed.then(() => this.presences.delete(window));
  }

  isAttached(window: EditorWindow): boolean {
    return this.presences.has(window);
  }

  setUnsaved(window: EditorWindow, paths: readonly string[]): void {
    this.presenceOf(window).unsaved = new Set(paths.map((path) => resolvePath(path)));
  }

  readonly isUnsaved = (path: string): boolean => this.windowWithUnsaved(path) !== undefined;

  windowWithUnsaved(path: string): EditorWindow | undefined {
    for (const [window, { unsaved }] of this.presences) if (unsaved.has(path)) return window;
    return undefined;
  }

  begin(window: EditorWindow, id: string, activity: Activity): void {
    const resolved =
      activity.kind === 'files'
        ? {
            ...activity,
            paths: [...new Set(activity.paths.flatMap((path) => [resolveEntry(path), resolvePath(path)]))],
          }
        : activity;
    if (resolved.kind === 'terminal' && AGENT_PROGRAM.test(resolved.command.split(/\s+-|["']/)[0] ?? ''))
      return;
    this.presenceOf(window).activities.set(id, { ...resolved, since: Date.now() });
  }

  dismiss(window: EditorWindow, id: string): void {
    this.presences.get(window)?.activities.delete(id);
  }

  /** The activity stays open, and so its changes stay the person's, until `account` is done with it. */
  async end(
    window: EditorWindow,
    id: string,
    account: (activity: OpenActivity) => Promise<void>,
  ): Promise<void> {
    const { activities } = this.presenceOf(window);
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
    if (this.presences.size === 0) return true;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, FLUSH_TIMEOUT_MS, false)));
    const answered = Promise.allSettled(this.windows.map((window) => window.call('flush', {}))).then(
      () => true,
    );
    return Promise.race([answered, late]).finally(() => clearTimeout(timer));
  }

  private activities() {
    return [...this.presences.values()].flatMap((presence) => [...presence.activities.values()]);
  }

  private presenceOf(window: EditorWindow): Presence {
    const presence = this.presences.get(window);
    if (!presence) throw new Error('Only an attached editor window can report this.');
    return presence;
  }
}
