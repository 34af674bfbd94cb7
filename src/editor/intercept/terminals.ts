import * as vscode from 'vscode';
import { dialectOf, joinWords } from '../../platform/shell-quote';
import { cannotJudge } from './targets';
import { issueLine } from './terminal-session';
import type { TerminalSessions } from './terminal-sessions';

type Options = vscode.TerminalOptions | vscode.ExtensionTerminalOptions;
type ShellArgs = vscode.TerminalOptions['shellArgs'];

/** Arguments that only choose how a shell starts up. */
const START_UP_FLAG =
  /^(?:-[lif]+|--(?:login|interactive|norc|noprofile|no-rcs|no-config)|-No(?:Logo|Profile|Exit))$/;

const wordsOf = (args: ShellArgs): string[] =>
  typeof args === 'string' ? args.split(' ').filter(Boolean) : [...(args ?? [])];

/** The command line that VS Code itself builds for `executeCommand(executable, args)`. */
const commandLineOf = (executable: string, args: readonly string[] = []): string =>
  [executable, ...args.map((arg) => (/\s/.test(arg) && !/["'`]/.test(arg) ? `"${arg}"` : arg))].join(' ');

/** `real`, but for the members in `own`. */
function overlay<T extends object>(real: T, own: Partial<T>): T {
  return Object.defineProperties({} as T, {
    ...Object.getOwnPropertyDescriptors(real),
    ...Object.getOwnPropertyDescriptors(own),
  });
}

/**
 * One agent's view of the terminals. All extensions share the real objects, so the agent gets stand-ins:
 * always the same one for a terminal, since agents compare them.
 */
export class GuardedTerminals {
  private readonly standIns = new WeakMap<object, object>();
  private readonly reals = new WeakMap<vscode.Terminal, vscode.Terminal>();

  constructor(
    private readonly agent: string,
    private readonly sessions: TerminalSessions,
    private readonly isGuarded: () => boolean,
  ) {}

  create(
    original: (options: Options) => vscode.Terminal,
    first?: string | Options,
    path?: string,
    args?: ShellArgs,
  ) {
    const options: Options =
      typeof first === 'object' ? { ...first } : { name: first, shellPath: path, shellArgs: args };
    if (typeof options.location === 'object' && 'parentTerminal' in options.location) {
      const { parentTerminal } = options.location;
      options.location = { parentTerminal: this.reals.get(parentTerminal) ?? parentTerminal };
    }
    if ('pty' in options || !this.isGuarded()) return this.terminal(original(options));
    const program = this.gatedProgram(options);
    const real = original(
      program ? { ...options, shellPath: '/bin/sh', shellArgs: ['-c', program.line] } : options,
    );
    const session = this.sessions.of(this.agent, real);
    session.owned = true;
    if (program) session.startedWith(program);
    return this.terminal(real);
  }

  terminal(real: vscode.Terminal): vscode.Terminal {
    // An extension's own pseudo-terminal runs nothing.
    if ('pty' in real.creationOptions) return real;
    const integration = () => real.shellIntegration && this.integration(real, real.shellIntegration);
    const standIn = this.standInFor(real, {
      sendText: (text, shouldExecute) =>
        (this.isGuarded() ? this.sessions.of(this.agent, real) : real).sendText(text, shouldExecute),
      get shellIntegration() {
        return integration();
      },
    });
    this.reals.set(standIn, real);
    return standIn;
  }

  /** A terminal event's payload: a terminal, an object that holds one, or nothing. */
  payload(event: unknown): unknown {
    if (typeof event !== 'object' || event === null) return event;
    if ('sendText' in event) return this.terminal(event as vscode.Terminal);
    const { terminal, shellIntegration } = event as Partial<vscode.TerminalShellIntegrationChangeEvent>;
    if (!terminal) return event;
    return {
      ...event,
      terminal: this.terminal(terminal),
      ...(shellIntegration && { shellIntegration: this.integration(terminal, shellIntegration) }),
    };
  }

  private integration(terminal: vscode.Terminal, real: vscode.TerminalShellIntegration) {
    if ('pty' in terminal.creationOptions) return real;
    return this.standInFor(real, {
      executeCommand: (executable: string, args?: string[]) => {
        const command = commandLineOf(executable, args);
        if (!this.isGuarded()) return real.executeCommand(command);
        return this.sessions.of(this.agent, terminal).executeCommand(real, command);
      },
    });
  }

  /** A terminal that starts anything but a plain shell runs a command, which goes through the gate. */
  private gatedProgram({ shellPath, shellArgs }: vscode.TerminalOptions) {
    const args = wordsOf(shellArgs);
    if ((!shellPath || dialectOf(shellPath)) && args.every((arg) => START_UP_FLAG.test(arg)))
      return undefined;
    const command = joinWords([shellPath || vscode.env.shell, ...args]);
    if (process.platform === 'win32')
      throw cannotJudge(
        `a terminal that starts ${command}`,
        'Open PowerShell or Git Bash and send the command.',
      );
    return issueLine(this.sessions.contextOf(this.agent), command, 'posix');
  }

  private standInFor<T extends object>(real: T, own: Partial<T>): T {
    if (!this.standIns.has(real)) this.standIns.set(real, overlay(real, own));
    return this.standIns.get(real) as T;
  }
}
