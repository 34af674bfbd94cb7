import type { Call, Program } from '../../call';
import type { Options } from '../../options';

/** A call, split at its subcommand. */
export interface Line {
  tool: Tool;
  options: Options;
  /** The program and its subcommand, for messages. */
  title: string;
  /** The operands after the subcommand. */
  operands: string[];
  /** Every word after the subcommand, options included. */
  after: string[];
}

export type Action = (call: Call, line: Line) => void;

/** A program that is driven by subcommands. */
export interface Tool {
  /** What it talks to, as a person would say it. */
  service?: string;
  /** Options that take a value or that rules name. Any other is taken for a switch, and for both if it matters. */
  options?: string;
  /** Long options may have one dash, as in Go programs. */
  singleDash?: boolean;
  /** A first word that is no subcommand, such as Cargo's `+nightly`. */
  preamble?: RegExp;
  /** Options whose value is an address to use in place of the user's own. */
  endpoints?: string;
  /** Options whose value is a file that is read. */
  reads?: string;
  /** Options whose value is a path that is written. */
  writes?: string;
  /** Options that load code or settings, so that nothing else about the call is certain. */
  unsafe?: string;
  /** Options whose value is the folder to work in. */
  folder?: string;
  /** Subcommands that hand their words to another program, so that `--help` may not be theirs. */
  forwards?: string;
  /**
   * The first key that fits decides. A key is patterns separated by commas, and a pattern's parts are:
   * `a|b*` one word, `**` any words that are not verbs, `$` no more words, `--name` or `-n` an option that
   * may have been given, and `+name` an option that is certainly on.
   */
  rules: Record<string, Action>;
  otherwise: Action;
}

export const READING_VERBS = 'list|ls|list-*|describe|describe-*|show|get|view|status|info|logs|search';
export const DESTROYING_VERBS =
  'delete|delete-*|*-delete|destroy|destroy-*|terminate|terminate-*|purge|purge-*|remove|remove-*|rm|rb|del|' +
  'drop|prune|wipe|erase|reset|flush|truncate|revoke|uninstall|teardown|down|rollback|restore';
const CHANGING_VERBS =
  'create*|add*|set*|update*|put*|patch|edit|deploy|apply|start|stop|restart|resize|run|exec*|invoke|call|ssh|' +
  'scp|cp|mv|copy|move|import|export|upload*|download*|enable|disable|attach*|detach*|publish|submit|send|' +
  'cancel|rename|scale|promote|connect|login|use|new|push|insert|write|suspend|resume|upgrade|deallocate';

const COMMON_OPTIONS = 'h|help dry-run dryrun all force yes quiet verbose debug json recursive delete';
const MAX_VERB_WORDS = 8;

interface Pattern {
  words: RegExp;
  flags: string[];
}

const wordSource = (part: string) => `(?:${part.replaceAll('.', '\\.').replaceAll('*', '\\S*')}) `;
const NOT_VERBS = `(?:(?!${wordSource([READING_VERBS, DESTROYING_VERBS, CHANGING_VERBS].join('|'))})\\S+ )*`;

const patternsByKey = new Map<string, Pattern[]>();

function patternsOf(key: string): Pattern[] {
  let patterns = patternsByKey.get(key);
  if (patterns) return patterns;
  patterns = key.split(',').map((text) => {
    const parts = namesIn(text);
    const flags = parts.filter((part) => /^[-+]/.test(part));
    const source = parts
      .filter((part) => !flags.includes(part))
      .map((part) => (part === '**' ? NOT_VERBS : part === '$' ? '$' : wordSource(part)));
    return { words: new RegExp(`^${source.join('')}`), flags };
  });
  patternsByKey.set(key, patterns);
  return patterns;
}

export const namesIn = (text = ''): string[] => text.split(/\s+/).filter(Boolean);

export const valuesOf = (options: Options, names?: string): string[] => options.values(...namesIn(names));

/** One way to read the words of a call. */
class Reading {
  readonly options: Options;
  private readonly text: string;

  constructor(
    call: Call,
    private readonly tool: Tool,
    readonly args: readonly string[],
  ) {
    const grammar = { options: `${COMMON_OPTIONS} ${tool.options ?? ''}`, exact: true, lenient: true };
    this.options = call.options(grammar, args);
    this.text = this.options.operands
      .slice(0, MAX_VERB_WORDS)
      .map((word) => `${word.slice(0, 80).replace(/\s/g, '_') || '_'} `)
      .join('');
  }

  /** How many words the first fitting pattern covers. */
  fit(key: string): number | undefined {
    for (const { words, flags } of patternsOf(key)) {
      const match = words.exec(this.text);
      if (match && flags.every((flag) => this.hasFlag(flag))) return namesIn(match[0]).length;
    }
    return undefined;
  }

  choose(): { action?: Action; line: Line } {
    for (const [key, action] of Object.entries(this.tool.rules)) {
      const length = this.fit(key);
      if (length !== undefined) return { action, line: this.lineAfter(length) };
    }
    return { line: this.lineAfter(0) };
  }

  /** Neither cancelled, nor perhaps the value of an option that the table lacks. */
  isOn(name: string): boolean {
    const at = this.args.findLastIndex((arg) => arg.split('=')[0] === dashed(name));
    return (
      this.options.has(name) &&
      /^[^=]+(=(true|client|server))?$/.test(this.args[at] ?? '') &&
      !this.mayTakeValue(this.args[at - 1]) &&
      this.args[at + 1] !== 'false' &&
      !this.args.includes(`--no-${name}`)
    );
  }

  mayTakeValue(arg = ''): boolean {
    const last = arg.startsWith('--') ? arg : `-${arg.slice(-1)}`;
    return arg.startsWith('-') && !arg.includes('=') && this.options.unknown.includes(last);
  }

  private hasFlag(flag: string): boolean {
    if (flag.startsWith('+')) return this.isOn(flag.slice(1));
    return flag.split('|').some((each) => mayHave(this.options, each.replace(/^-+/, '')));
  }

  private lineAfter(length: number): Line {
    const { operands } = this.options;
    const end = operands.slice(0, length).reduce((from, word) => this.args.indexOf(word, from) + 1, 0);
    return {
      tool: this.tool,
      options: this.options,
      title: operands.slice(0, length || 2).join(' '),
      operands: operands.slice(length),
      after: this.args.slice(end),
    };
  }
}

const dashed = (name: string) => (name.length > 1 ? `--${name}` : `-${name}`);

export const mayHave = (options: Options, name: string): boolean =>
  options.has(name) || options.unknown.some((arg) => arg.split('=')[0] === dashed(name));

function optionEffects(call: Call, tool: Tool, options: Options): void {
  for (const path of valuesOf(options, tool.reads))
    if (path !== '-' && !path.includes('://')) call.read(path, { recursive: true });
  for (const path of valuesOf(options, tool.writes)) if (path !== '-') call.write(path);
  const unsafe = namesIn(tool.unsafe).find((name) => mayHave(options, name));
  if (unsafe) call.opaque(`${call.name} ${dashed(unsafe)} can load other code or settings`);
}

export function byVerb(tool: Tool): Program {
  return (start) => {
    const typed = start.args.slice(tool.preamble?.test(start.args[0] ?? '') ? 1 : 0);
    const args = tool.singleDash ? typed.map((arg) => arg.replace(/^-(?=[a-z][\w-])/i, '--')) : typed;
    if (args.length === 1 && /^(--version|-V|-v)$/.test(args[0] ?? '') && !tool.rules['$']) return;
    if (args.length === 1 && args[0] === '--version') return;
    const first = new Reading(start, tool, args);
    const chosen = first.choose();
    const forwarded = tool.forwards && first.fit(tool.forwards) !== undefined && chosen.line.after.length > 1;
    if (!forwarded && (first.isOn('help') || (first.isOn('h') && first.options.has('help')))) {
      if (!chosen.action && first.options.operands.length > 0)
        start.opaque(`${start.name} may run a plug-in`);
      return;
    }

    const call = valuesOf(first.options, tool.folder).reduce((each, folder) => each.in(folder), start);
    const perform = ({ action = tool.otherwise, line }: typeof chosen) =>
      action(call, { ...line, title: `${call.name} ${line.title}`.trim() });
    if (!forwarded) optionEffects(call, tool, first.options);
    perform(chosen);

    // An option that the table lacks may take the next word, which would make another word the verb.
    const rest = args.filter((arg, at) => arg.startsWith('-') || !first.mayTakeValue(args[at - 1]));
    if (rest.length === args.length) return;
    const second = new Reading(start, tool, rest);
    const other = second.choose();
    if (other.action !== chosen.action && second.options.operands.length > 0) perform(other);
  };
}
