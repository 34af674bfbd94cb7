import * as vscode from 'vscode';
import { passesThrough } from './edit-steps';
import { Callers, OTHER } from './node/callers';
import { cannotJudge, guardedPath } from './targets';
import type { TerminalSessions } from './terminal-sessions';

/** The command line that VS Code itself builds for `executeCommand(executable, args)`. */
const commandLineOf = (executable: string, args: readonly string[] = []): string =>
  [executable, ...args.map((arg) => (/\s/.test(arg) && !/["'`]/.test(arg) ? `"${arg}"` : arg))].join(' ');

const takenEarly = (what: string): Error =>
  cannotJudge(
    `an edit through ${what} that was taken before Firebreak started`,
    'Ask the user to reload the window.',
  );

/**
 * Guards the objects that all extensions share, by who is calling. That reaches whatever an agent took before it
 * was wrapped, and whatever its earlier listeners are handed.
 */
export class SharedObjects implements vscode.Disposable {
  private readonly wrapped = new WeakSet<object>();
  private readonly subscription: vscode.Disposable;
  private readonly callers = new Callers<{ id: string }>();
  private hasBuilder = false;

  constructor(private readonly sessions: TerminalSessions) {
    const { window } = vscode;
    this.subscription = vscode.Disposable.from(
      window.onDidOpenTerminal((terminal) => this.guardTerminal(terminal)),
      window.onDidChangeTerminalShellIntegration(({ terminal }) => this.guardTerminal(terminal)),
      window.onDidChangeVisibleTextEditors(([editor]) => this.guardEditBuilders(editor)),
    );
    window.terminals.forEach((terminal) => this.guardTerminal(terminal));
    this.guardEditBuilders(window.visibleTextEditors[0]);
    this.guardWorkspaceEdits();
  }

  /** VS Code's folder has no owner, wherever it lies, so a call that passes through its code is still the extension's. */
  setGuarded(ids: ReadonlySet<string>): void {
    const extensions = vscode.extensions.all.map(({ id, extensionPath }) => {
      const key = id.toLowerCase();
      return [extensionPath, ids.has(key) ? { id: key } : OTHER] as const;
    });
    this.callers.stack.setOwners([[vscode.env.appRoot, undefined], ...extensions]);
  }

  guardTerminal(terminal: vscode.Terminal): void {
    // An extension's own pseudo-terminal runs nothing.
    if ('pty' in terminal.creationOptions) return;
    this.wrap(terminal, 'sendText', (agent, _, text: string, shouldExecute?: boolean) =>
      this.sessions.of(agent, terminal).sendText(text, shouldExecute),
    );
    const integration = terminal.shellIntegration;
    if (!integration) return;
    this.wrap(integration, 'executeCommand', (agent, _, executable: string, args?: string[]) =>
      this.sessions.of(agent, terminal).executeCommand(integration, commandLineOf(executable, args)),
    );
  }

  dispose(): void {
    this.subscription.dispose();
  }

  /** A real editor is frozen, and cannot be made to wait. But it asks its builder for the edits, which can refuse. */
  private guardEditBuilders(editor: vscode.TextEditor | undefined): void {
    if (!editor || this.hasBuilder) return;
    const guard = (builder: vscode.TextEditorEdit) => {
      this.hasBuilder = true;
      this.wrap(Object.getPrototypeOf(builder) as object, 'finalize', (agent, { self, proceed }) => {
        if (guardedPath(agent, (self as { _document: vscode.TextDocument })._document.uri))
          throw takenEarly('an editor');
        return proceed();
      });
    };
    editor.edit(guard).then(undefined, console.error);
  }

  /** The same goes for the real `applyEdit`, which asks the edit for its entries. */
  private guardWorkspaceEdits(): void {
    this.wrap(vscode.WorkspaceEdit.prototype, '_allEntries', (agent, { self, proceed }) => {
      if (!passesThrough(agent, self as vscode.WorkspaceEdit)) throw takenEarly('a copy of applyEdit');
      return proceed();
    });
  }

  private wrap<A extends unknown[]>(
    owner: object,
    name: string,
    forAgent: (agent: string, call: { self: unknown; proceed: () => unknown }, ...args: A) => unknown,
  ): void {
    const members = owner as Record<string, ((...args: A) => unknown) | undefined>;
    const original = members[name];
    if (!original || this.wrapped.has(owner)) return;
    this.wrapped.add(owner);
    const { callers } = this;
    members[name] = function wrapper(this: unknown, ...args: A) {
      const proceed = (): unknown => Reflect.apply(original, this, args);
      const caller = callers.of(wrapper);
      return typeof caller === 'object' ? forAgent(caller.id, { self: this, proceed }, ...args) : proceed();
    };
  }
}
