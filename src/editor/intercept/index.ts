import * as vscode from 'vscode';
import { messageOf } from '../../platform/errors';
import type { Interception } from '../../protocol/panel/interception';
import type { EditorHandlers, GuardLink } from '../guard-link';
import { Authorship } from '../person/authorship';
import { watchFileActivities } from '../person/file-activities';
import { Reporter } from '../person/reporter';
import { watchTerminalActivities } from '../person/terminal-activities';
import { readBuffer, writeBuffers } from './buffers';
import { Channel } from './channel';
import { GuardedEdits } from './edits';
import { Streams } from './streams';
import { TerminalSessions } from './terminal-sessions';
import { GuardedTerminals } from './terminals';
import { apiOf, wrap } from './wrap';

const SETTING = 'firebreak.guardedExtensions';

interface Parts {
  reporter: Reporter;
  channel: Channel;
  streams: Streams;
  sessions: TerminalSessions;
}

/** Every level of the setting counts, so a workspace can add an id and never remove one. */
function guardedIds(): Set<string> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  // A lone folder's settings are the workspace's, and each further scope is slow to read.
  const scopes = [undefined, ...(vscode.workspace.workspaceFile ? folders : [])];
  const ids = scopes.flatMap((scope) => {
    const { key, languageIds, ...levels } =
      vscode.workspace.getConfiguration(undefined, scope).inspect(SETTING) ?? {};
    return Object.values(levels).flat();
  });
  return new Set(ids.flatMap((id) => (typeof id === 'string' && id.trim().toLowerCase()) || []));
}

/** The API shows only this host's extensions, so one elsewhere can be told from a missing one only by settings. */
function absent(id: string): Interception {
  const elsewhere = ['extensions.experimental.affinity', 'remote.extensionKind'].find((setting) =>
    Object.keys(vscode.workspace.getConfiguration().get<object>(setting) ?? {}).some(
      (placed) => placed.toLowerCase() === id,
    ),
  );
  if (elsewhere)
    return {
      id,
      name: id,
      state: 'not-intercepted',
      detail: `${elsewhere} puts it in another extension host.`,
    };
  const detail =
    'It is not installed, is disabled, or runs in another extension host, where it is not intercepted.';
  return { id, name: id, state: 'not-installed', detail };
}

/** Intercepts the guarded extensions, and reports the person's own work so that it is never taken for theirs. */
export class EditorGuard implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly authorship = new Authorship();
  private readonly disposables: vscode.Disposable[] = [this.changes, this.authorship];
  /** Wrappers stay once made and are switched off, so the references an extension holds follow the setting. */
  private readonly wrapped = new Map<string, Interception>();
  private guarded = new Set<string>();
  private current: Interception[] = [];
  private parts?: Parts;

  readonly handlers: Pick<EditorHandlers, 'flush' | 'readBuffer' | 'writeBuffers'> = {
    flush: async () => (await this.parts?.reporter.flush(), null),
    readBuffer: ({ path }) => readBuffer(path),
    writeBuffers: (params) => {
      for (const { path } of params.buffers) this.parts?.streams.forget(params.agent, path);
      return writeBuffers(this.authorship, params);
    },
  };

  constructor(private readonly dist: string) {}

  get interceptions(): Interception[] {
    return this.current;
  }

  /** Wraps before it returns: an extension that activates later is never seen unguarded. */
  start(link: GuardLink): void {
    const reporter = new Reporter(link, this.authorship);
    const fileActivities = watchFileActivities(reporter, this.authorship);
    const channel = new Channel(link, this.authorship, reporter);
    const streams = new Streams(channel);
    const sessions = new TerminalSessions(channel, this.dist);
    const parts = (this.parts = { reporter, channel, streams, sessions });
    this.disposables.push(
      reporter,
      fileActivities,
      streams,
      sessions,
      watchTerminalActivities(reporter, (event) => sessions.isAgents(event)),
      vscode.extensions.onDidChange(() => this.refresh(parts)),
      vscode.workspace.onDidChangeConfiguration(() => this.refresh(parts)),
    );
    this.refresh(parts);
  }

  /** The wrappers stay on, so an agent that outlasts Firebreak at shutdown is refused. */
  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private refresh(parts: Parts): void {
    this.guarded = guardedIds();
    const next = [...this.guarded].map((id) => this.wrapped.get(id) ?? this.intercept(id, parts));
    if (JSON.stringify(next) === JSON.stringify(this.current)) return;
    this.current = next;
    this.changes.fire();
  }

  private intercept(id: string, { channel, streams, sessions }: Parts): Interception {
    const extension = vscode.extensions.getExtension(id);
    if (!extension) return absent(id);
    const name = (extension.packageJSON as { displayName?: string }).displayName ?? id;
    const isGuarded = () => this.guarded.has(id);
    let interception: Interception = { id, name, state: 'intercepted' };
    try {
      const edits = new GuardedEdits(id, channel, streams);
      wrap(apiOf(extension), edits, new GuardedTerminals(id, sessions, isGuarded), isGuarded);
      if (extension.isActive)
        interception.detail =
          'It was already running, so terminals and API references that it took earlier are unseen. Reload the window to cover them.';
    } catch (error) {
      interception = { id, name, state: 'not-intercepted', detail: messageOf(error) };
    }
    this.wrapped.set(id, interception);
    return interception;
  }
}
