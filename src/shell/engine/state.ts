import { UNKNOWN } from '../call';
import { unreadable, type Statement } from '../syntax/ast';

interface Variable {
  /** Undefined once the line has unset it. */
  value: string | undefined;
  exported: boolean;
}

/** Variables that change only how a program formats its output. Any other could make a known program launch one. */
const HARMLESS_VARIABLE =
  /^([a-z_][a-z\d_]*|LANG(UAGE)?|LC_\w+|TZ|TERM|COLUMNS|LINES|(NO|FORCE)_COLOR|CLICOLOR\w*|CI|DEBUG|NODE_ENV|DEBIAN_FRONTEND|PYTHON(UNBUFFERED|IOENCODING|DONTWRITEBYTECODE)|GIT_(AUTHOR|COMMITTER)_\w+|GIT_TERMINAL_PROMPT|PG(HOST|PORT|USER|DATABASE|PASSWORD)|AWS_(PROFILE|REGION|DEFAULT_REGION)|(OLD)?PWD)$/;
const LOWER_CASE_SETTING = /proxy$|^npm_|^path$/;
const isHarmless = (name: string, value = '') =>
  (HARMLESS_VARIABLE.test(name) && !LOWER_CASE_SETTING.test(name)) ||
  (/(PAGER|EDITOR)$/.test(name) && ['', 'cat', 'true', ':'].includes(value));

/** One shell's variables, folder and functions. */
export class ShellState {
  /** Set after a `cd` to a folder that is not there: where the shell really stays. */
  cwdAfterFailure?: string;
  /** Set once a `break`, `continue` or `return` may have skipped something. */
  jumped = false;
  folderStack: string[] = [];
  /** Each brings back a variable that `local` has hidden in the running function. */
  locals: (() => void)[] = [];
  private variables = new Map<string, Variable>();
  functions = new Map<string, Statement>();

  /** `args` are `$0`, `$1` and so on; undefined when they are not known. */
  constructor(
    private readonly inherited: Readonly<Record<string, string>>,
    public cwd: string,
    public args?: readonly string[],
  ) {}

  /** UNKNOWN for one that the line has not set and the environment lacks: the agent's shell may still have it. */
  get(name: string): string | undefined {
    const own = this.variables.get(name);
    if (own) return own.value;
    if (name === 'PWD') return this.cwd;
    return Object.hasOwn(this.inherited, name) && name !== '_' ? this.inherited[name] : UNKNOWN;
  }

  /** The value before the line began. */
  original(name: string): string | undefined {
    return this.inherited[name];
  }

  /** Whether the line has left a variable as it found it. */
  isInherited(name: string): boolean {
    return !this.variables.has(name);
  }

  differsFrom(other: ShellState): boolean {
    return (
      this.cwd !== other.cwd ||
      this.args !== other.args ||
      [...this.variables.keys()].some((name) => this.get(name) !== other.get(name))
    );
  }

  /** As a launched program would see it. */
  environment(name: string): string | undefined {
    const own = this.variables.get(name);
    return own ? (own.exported ? own.value : undefined) : this.inherited[name];
  }

  set(name: string, value: string | undefined, exported = false): void {
    const wasExported =
      this.variables.get(name)?.exported ?? (Object.hasOwn(this.inherited, name) || name === 'PATH');
    this.variables.set(name, { value, exported: exported || wasExported });
  }

  changeFolder(folder: string): void {
    this.set('OLDPWD', this.cwd);
    this.variables.delete('PWD');
    this.cwd = folder;
  }

  /** Returns a function that puts these variables back as they are now. */
  remember(names: readonly string[]): () => void {
    const saved = names.map((name) => [name, this.variables.get(name)] as const);
    return () => {
      for (const [name, variable] of saved) {
        if (variable) this.variables.set(name, variable);
        else this.variables.delete(name);
      }
    };
  }

  /** A variable that the line has changed and that could alter what a known program does. */
  unusualVariable(): string | undefined {
    for (const [name, { value, exported }] of this.variables) {
      if (
        exported &&
        value !== this.inherited[name] &&
        !isHarmless(name, value) &&
        (value !== undefined || name === 'PATH')
      )
        return name;
    }
    return undefined;
  }

  /** For a subshell. */
  copy(): ShellState {
    return Object.assign(new ShellState(this.inherited, this.cwd, this.args), {
      variables: new Map(this.variables),
      functions: new Map(this.functions),
      folderStack: [...this.folderStack],
    });
  }

  /** For a new shell, which sees only what is exported. */
  child(args?: readonly string[]): ShellState {
    const child = new ShellState(this.inherited, this.cwd, args);
    for (const [name, variable] of this.variables)
      child.variables.set(name, variable.exported ? variable : { value: undefined, exported: false });
    return child;
  }

  /** Either this state or `other` may hold, so whatever differs becomes unknown. */
  blend(other: ShellState): void {
    for (const name of new Set([...this.variables.keys(), ...other.variables.keys()])) {
      const [mine, theirs] = [this.variables.get(name), other.variables.get(name)];
      const same = mine === theirs || (!this.jumped && this.get(name) === other.get(name));
      if (!same || mine?.exported !== theirs?.exported)
        this.set(name, same ? this.get(name) : UNKNOWN, theirs?.exported);
    }
    if (this.cwd !== (other.cwdAfterFailure ?? other.cwd)) this.cwd = UNKNOWN;
    if (this.args !== other.args) this.args = undefined;
    if (this.folderStack.join('\0') !== other.folderStack.join('\0')) this.folderStack = [UNKNOWN];
    this.jumped ||= other.jumped;
    for (const [name, body] of [...other.functions, ...this.functions]) {
      if (this.functions.get(name) !== other.functions.get(name))
        this.functions.set(name, unreadable(`${name} may or may not be a function`, body));
    }
  }
}
