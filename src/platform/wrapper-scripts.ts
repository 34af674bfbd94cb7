import { join } from 'node:path';
import { REFUSED, type UnixShell } from '../core/proposal';
import { quote } from './shell-quote';

/*
 * An agent's shell reads one of these scripts as it starts. That is after the agent has judged the command as the
 * model wrote it, and inside the agent's own sandbox. If the guard left a ticket for the command, the shell hands
 * itself over to the ticket. Otherwise it carries on, as it does when the scripts are gone.
 */

export const PERL = '/usr/bin/perl';

export const HAS_WRAPPER = process.platform === 'linux' || process.platform === 'darwin';

const WRAPPER = 'firebreak-wrap.sh';

/** What `BASH_ENV` names, for every agent but Claude Code. */
export const wrapperPath = (stateHome: string): string => join(stateHome, 'bin', WRAPPER);

export const isWrapperPath = (path: string | undefined): boolean =>
  path?.endsWith(`/bin/${WRAPPER}`) ?? false;

/** Apart from the other, since the shell that starts Claude Code's sandbox reads `BASH_ENV` too. */
export const claudeWrapperPath = (stateHome: string): string =>
  join(stateHome, 'bin', 'firebreak-wrap-claude.sh');

export const finderPath = (stateHome: string): string => join(stateHome, 'bin', 'find-ticket.pl');

/** What the terminal of Copilot in VS Code reads. No other shell does. */
export const terminalScriptPath = (stateHome: string): string =>
  join(stateHome, 'bin', 'firebreak-wrap-terminal.sh');

export const typedFinderPath = (stateHome: string): string => join(stateHome, 'bin', 'find-typed-ticket.pl');

/** Each armed terminal leaves a note here, named by its pid: its start time in ticks, and its first folder. */
export const terminalNotes = (stateHome: string): string => join(stateHome, 'terminals');

/** Firebreak's plugin sets this for a command of OpenCode or Kilo Code, which name no session to their shells. */
export const CONVERSATION_VARIABLE = 'FIREBREAK_CONVERSATION';

/** Where that plugin keeps the `BASH_ENV` that another plugin sets, for the wrapper to put back. */
export const DISPLACED_VARIABLE = 'FIREBREAK_DISPLACED_BASH_ENV';

/** The file that gives a ticket to the terminals that began in the folder which it names. */
export const TERMINAL_FIELD = 'terminal';

/** A line for bash or zsh that acts only while the script exists, and never within a confined command. */
export const whereUsable = (script: string, action: string): string =>
  `if [ -z "\${FIREBREAK_CONFINED-}" ] && [ -r ${quote(script)} ]; then ${action}; fi`;

/** Each script's path and text. */
export const wrapperScripts = (stateHome: string): [string, string][] => [
  [
    wrapperPath(stateHome),
    wrapper(stateHome, 'codex copilot gemini qwen kilo opencode', [
      'CODEX_THREAD_ID',
      'COPILOT_AGENT_SESSION_ID',
      'GEMINI_CLI',
      'QWEN_CODE',
      CONVERSATION_VARIABLE,
    ]),
  ],
  [claudeWrapperPath(stateHome), wrapper(stateHome, 'claude-code', ['CLAUDECODE'])],
  [finderPath(stateHome), FINDER],
  [terminalScriptPath(stateHome), terminalScript(stateHome)],
  [typedFinderPath(stateHome), TYPED_FINDER],
];

/** Claude Code passes a line that mentions `pkill` or `pgrep` in this variable, so that the line cannot find its own shell. */
const HIDDEN_LINE = '__CLAUDE_CC_COMMAND_TEXT';

// Any bash script on the machine may read this, so it starts no process outside an agent and is silent under -x.
const wrapper = (stateHome: string, agents: string, marks: string[]): string => `\
# Firebreak's wrapper, version 1, for bash and zsh. Delete this file and commands are tried first instead.
{
  __firebreak_displaced=\${${DISPLACED_VARIABLE}-}
  [ -z "$__firebreak_displaced" ] || { export BASH_ENV="$__firebreak_displaced"; unset ${DISPLACED_VARIABLE}; }
} 2>/dev/null
if {
  [ -n "${marks.map((name) => `\${${name}-}`).join('')}" ] && [ -z "\${FIREBREAK_CONFINED-}" ] &&
    __firebreak_hidden= __firebreak_line=\${BASH_EXECUTION_STRING-\${ZSH_EXECUTION_STRING-}} &&
    [ -n "$__firebreak_line" ] && {
      # The shell has already unset it.
      case $__firebreak_line in *'\${${HIDDEN_LINE}'*)
        while IFS= read -r -d '' __firebreak_entry; do
          case $__firebreak_entry in ${HIDDEN_LINE}=*) __firebreak_hidden=\${__firebreak_entry#*=} ;; esac
        done </proc/$$/environ ;;
      esac
      __firebreak_ticket=$(${PERL} -T -C0 ${quote(finderPath(stateHome))} ${quote(join(stateHome, 'tickets'))} \\
        "\${__firebreak_hidden:-$__firebreak_line}" ${agents} </dev/null)
    }
} 2>/dev/null; then
  [ -z "$__firebreak_hidden" ] || export ${HIDDEN_LINE}="$__firebreak_hidden"
  case \${BASH_ENV-} in */bin/${WRAPPER}) unset BASH_ENV ;; esac
  if [ -n "\${ZSH_VERSION-}" ]; then
    set -- "$ZSH_ARGZERO" -c "$ZSH_EXECUTION_STRING"
    [[ ! -o login ]] || set -- "$1" -lc "$3"
  else
    set -- "$BASH" -c "$BASH_EXECUTION_STRING"
    ! shopt -q login_shell || set -- "$1" -lc "$3"
  fi
  set -- -- "$@"
  # It never returns, unless it has gone or is damaged.
  . "$__firebreak_ticket/run"
  echo "Firebreak did not run this command, because its ticket has expired or is damaged. Send the command again." >&2
  exit ${REFUSED}
fi
# With no ticket, this shell reads the file that it would have read. Bash expands the name first.
# The one that macOS ships has no @P.
if {
  [ -n "$__firebreak_displaced" ] && [ -n "\${BASH_VERSION-}" ] &&
    { __firebreak_displaced=$(printf %s "\${BASH_ENV@P}") || eval "__firebreak_displaced=\\"$BASH_ENV\\""; } &&
    [ -r "$__firebreak_displaced" ]
} 2>/dev/null; then
  . "$__firebreak_displaced"
fi
`;

const FINDER = String.raw`# Prints the ticket for the line that an agent's shell was given, or fails. Arguments: TICKETS LINE AGENT...
my ($tickets, $line, @agents) = @ARGV;

sub field { open my $file, '<:raw', "$_[0]/$_[1]" or return ''; local $/; <$file> // '' }
# Agents quote a command in ways that change between versions. A near match is safe: the line itself is what runs.
sub bare { $_[0] =~ tr/'"\\//dr =~ s/\A\s+|\s+\z//gr }
sub ends_with { length $_[0] >= length $_[1] && substr($_[0], length($_[0]) - length $_[1]) eq $_[1] }
sub is_set_to { my $value = shift; grep { ($ENV{$_} // '') eq $value } @_ }

my %runs = (
  'claude-code' => sub {
    my ($command, $conversation) = @_;
    return if $ENV{CLAUDE_CODE_SESSION_ID} && !is_set_to($conversation, 'CLAUDE_CODE_SESSION_ID');
    # A line in a form that is not known here must not run unconfined while a ticket of its session waits.
    my ($start) = $line =~ /\A(.*) && pwd -P >\| /s or return is_set_to($conversation, 'CLAUDE_CODE_SESSION_ID');
    $start = $start =~ tr/'"\\//dr;
    $command = ' eval ' . $command =~ tr/'"\\//dr;
    ends_with($start, $command) || ends_with($start, "$command < /dev/null");
  },
  codex => sub { bare($line) eq bare($_[0]) && is_set_to($_[1], 'CODEX_SESSION_ID', 'CODEX_THREAD_ID') },
  # A subagent's shell may name another session than its hooks do. An extension may put lines before the command.
  copilot => sub { $ENV{COPILOT_AGENT_SESSION_ID} && ends_with("\n" . bare($line), "\n" . bare($_[0])) },
  gemini => sub {
    my ($inner) = $line =~ /_bgpids_file"' EXIT\n(.*)\n\)\n__code=/s or return;
    my ($command, $ran) = (bare($_[0]), bare($inner));
    # It takes a leading "bash -c" off.
    $command eq $ran || $command =~ /\A\S*(sh|shell|cmd)(\.exe)?\s/i && ends_with($command, $ran);
  },
  # It signs a commit message or a pull request, and takes a final "&" off.
  qwen => sub {
    my ($command, $ran) = map {
      bare($_) =~ s/\n\n(Co-authored-by: [^\n<]*<[^\n>]*>|Generated with Qwen Code( \(\d+-shotted by [^\n)]*\))?)//gr
        =~ s/\s*&\z//r
    } $_[0], $line;
    $command eq $ran && is_set_to($_[1], 'QWEN_CODE_SESSION_ID');
  },
  map { $_ => sub { bare($line) eq bare($_[0]) && is_set_to($_[1], '${CONVERSATION_VARIABLE}') } } qw(kilo opencode),
);

opendir my $folder, $tickets or exit 1;
my @found = grep {
  my $agent = -e "$_/run" ? field($_, 'agent') : '';
  grep({ $_ eq $agent } @agents) && $runs{$agent}->(field($_, 'command'), field($_, 'conversation'));
} map { "$tickets/$_" } reverse sort grep { !/^\./ } readdir $folder;
exit 1 unless @found;

# The same command may be waiting in several folders at once.
sub identity { join ' ', (stat $_[0])[0, 1] }
my @here = grep { identity(field($_, 'cwd')) eq identity('.') } @found;
print $here[0] // $found[0];
`;

/** Bash keeps these for itself. */
const OWN_VARIABLES =
  'BASH*|COMP_*|EPOCH*|HIST*|*RANDOM|SECONDS|LINENO|*PWD|DIRSTACK|SHLVL|PIPESTATUS|GROUPS|FUNCNAME|_';
/** Without the variables that were never exported, `rm -r "$DIR/"*` would mean something else. */
const SHELL_STATE = `declare -f; compgen -v | while IFS= read -r; do case $REPLY in (REPLY|${OWN_VARIABLES}) ;; (*) declare -p "$REPLY" 2>/dev/null;; esac; done`;

const ZSH_STATE = `typeset -f; () { local __name; for __name in \${(k)parameters[(R)^*(special|readonly|export|local|tied|undefined)*]}; do typeset -p -- $__name; done }`;
/** fish cannot pass a second pipe, so this goes in a variable, and leaves out what is too long for one. */
const FISH_STATE = `for __name in (set -gun | string match -rv '^(_|fish_|history$|status|pipestatus$|umask$|version$|hostname$)'); echo set -g -- $__name (string escape -- $$__name); end | string match -r '^.{1,4000}$'`;

/** Runs a ticket's script, given as a shell word, with this shell's state, and takes over its folder and variables. */
export function carryingLine(script: string, shell: UnixShell = 'posix'): string {
  if (shell === 'fish')
    return `FIREBREAK_FISH_STATE=(${FISH_STATE} | string collect) /bin/sh ${script} --carry fish 3>| source`;
  const run = `/bin/sh ${script} --carry 5<&0 <&6 3>&1 >&4 4>&- 6<&-`;
  // Without the braces, zsh would join the pipe to the input.
  const pipeline =
    shell === 'zsh'
      ? `{ setopt extendedglob; ${ZSH_STATE}; } | { ${run}; }`
      : `{ [ -z "$BASH" ] || { ${SHELL_STATE}; }; } | ${run}`;
  return `{ eval "$(${pipeline})"; } 4>&1 6<&0`;
}

/*
 * VS Code types a command into a shell that is already running, once its own rules have judged the text. So Enter
 * is bound to swap a line that has a ticket for the ticket's run. A DEBUG trap would not do: it sees no whole line,
 * and misses one that starts with a subshell.
 */
const terminalScript = (stateHome: string): string => `\
# Firebreak's wrapper for the terminal of Copilot in VS Code, version 1. Delete it and commands are tried first.
[[ $- == *i* && \${VSCODE_INJECTION-} == 1 && \${BASH_VERSINFO[0]} -ge 5 ]] || return 0
__firebreak_folder=$PWD __firebreak_note=${quote(terminalNotes(stateHome))}/$$ __firebreak_armed= __firebreak_fresh=

# VS Code's shell integration is not there until the first prompt.
__firebreak_arm() {
  local name body keymap stat
  __firebreak_armed=no
  [[ -o emacs || -o vi ]] && declare -F __vsc_preexec >/dev/null || return 0
  # It would take a key's function for the start of the command.
  for name in __vsc_preexec_only __vsc_preexec_all; do
    body=$(declare -f "$name") || continue
    eval "$name() { [[ \\\${READLINE_LINE+set} ]] || \${body#*\\(\\)}; }"
    __firebreak_armed=yes
  done
  [[ $__firebreak_armed == yes ]] || return 0
  for keymap in emacs vi-insert; do
    bind -m "$keymap" -x '"\\e[7701~": __firebreak_enter'
    bind -m "$keymap" '"\\e[7702~": accept-line'
    bind -m "$keymap" '"\\C-m": "\\e[7701~\\e[7702~"'
    bind -m "$keymap" '"\\C-j": "\\e[7701~\\e[7702~"'
  done
  IFS=' ' read -ra stat </proc/$$/stat
  command mkdir -p -m 700 "\${__firebreak_note%/*}" &&
    printf '%s\\n%s' "\${stat[21]}" "$__firebreak_folder" >|"$__firebreak_note" || :
} 2>/dev/null

__firebreak_prompt() {
  __firebreak_fresh=yes
  [[ $__firebreak_armed ]] || __firebreak_arm
}

# VS Code sends a command's lines all at once, so a pause means that there are no more.
__firebreak_read_line() {
  local key rest=
  while IFS= read -rsN1 -t 1 key; do
    [[ $key != [$'\\r\\n'] ]] || { READLINE_LINE+=$'\\n'$rest; return 0; }
    rest+=$key
  done
  READLINE_LINE+=\${rest:+$'\\n'$rest}
  return 1
}

__firebreak_enter() {
  # VS Code puts a space before a command. A later line of one, as in a here-document, is only text.
  [[ $__firebreak_fresh && $READLINE_LINE == ' '* ]] || { __firebreak_fresh=; return 0; }
  __firebreak_fresh=
  # VS Code's own sandbox rewrites each line, even one that it lets out. Without the note, commands are tried first.
  case $READLINE_LINE in
    */sandbox-runtime/*' --settings '* | ' (TMPDIR="'*'"; export TMPDIR; '*) : >|"$__firebreak_note" ;;
  esac
  local shown is_whole=
  while __firebreak_ticket=$(printf %s "$READLINE_LINE" |
    ${PERL} -T -C0 ${quote(typedFinderPath(stateHome))} ${quote(join(stateHome, 'tickets'))} "$__firebreak_folder" "$PWD" "$is_whole"); do
    [[ $__firebreak_ticket != more ]] || { __firebreak_read_line || is_whole=yes; continue; }
    shown=\${READLINE_LINE:1:200}
    shown=\${shown//[![:print:]]/ }
    READLINE_LINE=" __firebreak_confined \${shown@Q}"
    return 0
  done
} 2>/dev/null

# Its argument is only for the person who watches.
__firebreak_confined() ${carryingLine('"$__firebreak_ticket/run"')}

PROMPT_COMMAND=\${PROMPT_COMMAND:+$PROMPT_COMMAND$'\\n'}'! declare -F __firebreak_prompt >/dev/null || __firebreak_prompt'
`;

const TYPED_FINDER = String.raw`# Prints the ticket for the text on standard input, or "more" if that is only its first lines, or fails.
# Arguments: TICKETS FIRST-FOLDER PRESENT-FOLDER IS-WHOLE
my ($tickets, $first, $present, $is_whole) = @ARGV;

sub field { open my $file, '<:raw', "$_[0]/$_[1]" or return ''; local $/; <$file> // '' }
# The match is exact, since the ticket's command is what runs.
sub typed_forms {
  my $command = $_[0] =~ s/\r\n/\n/gr;
  # VS Code leaves out a "cd" to where the terminal is.
  my ($folder, $rest) = $command =~ /\Acd (\S+) &&\s+(.+)\z/;
  my $is_here = defined $folder && $folder =~ s/\A"(.*)"\z/$1/r =~ s{/\z}{}r eq $present;
  map { " $_" =~ s/\n\z//r } $command, $is_here ? $rest : ();
}

my $typed = do { local $/; <STDIN> };
opendir my $folder, $tickets or exit 1;
for my $ticket (map { "$tickets/$_" } reverse sort grep { !/^\./ } readdir $folder) {
  next unless -e "$ticket/run" && field($ticket, '${TERMINAL_FIELD}') eq $first;
  for (typed_forms(field($ticket, 'command'))) {
    print($ticket), exit if $_ eq $typed;
    print('more'), exit if !$is_whole && index($_, "$typed\n") == 0;
  }
}
exit 1;
`;
