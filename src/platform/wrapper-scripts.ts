import { join } from 'node:path';
import { quote } from './shell-quote';

/*
 * An agent's shell reads one of these scripts as it starts. That is after the agent has judged the command as the
 * model wrote it, and inside the agent's own sandbox. If the guard left a ticket for the command, the shell hands
 * itself over to the ticket. Otherwise it carries on, as it does when the scripts are gone.
 */

export const PERL = '/usr/bin/perl';

const WRAPPER = 'firebreak-wrap.sh';

/** What `BASH_ENV` names, for Codex, Gemini CLI and Copilot CLI. */
export const wrapperPath = (stateHome: string): string => join(stateHome, 'bin', WRAPPER);

export const isWrapperPath = (path: string | undefined): boolean =>
  path?.endsWith(`/bin/${WRAPPER}`) ?? false;

/** Apart from the other, since the shell that starts Claude Code's sandbox reads `BASH_ENV` too. */
export const claudeWrapperPath = (stateHome: string): string =>
  join(stateHome, 'bin', 'firebreak-wrap-claude.sh');

export const finderPath = (stateHome: string): string => join(stateHome, 'bin', 'find-ticket.pl');

/** A line for bash or zsh that acts only while the script exists, and never within a confined command. */
export const whereUsable = (script: string, action: string): string =>
  `if [ -z "\${FIREBREAK_CONFINED-}" ] && [ -r ${quote(script)} ]; then ${action}; fi`;

/** Each script's path and text. */
export const wrapperScripts = (stateHome: string): [string, string][] => [
  [
    wrapperPath(stateHome),
    wrapper(
      stateHome,
      'codex copilot gemini',
      '${CODEX_THREAD_ID-}${COPILOT_AGENT_SESSION_ID-}${GEMINI_CLI-}',
    ),
  ],
  [claudeWrapperPath(stateHome), wrapper(stateHome, 'claude-code', '${CLAUDECODE-}')],
  [finderPath(stateHome), FINDER],
];

// Any bash script on the machine may read this, so it starts no process outside an agent and is silent under -x.
const wrapper = (stateHome: string, agents: string, agentsMark: string): string => `\
# Firebreak's wrapper, version 1, for bash and zsh. Delete this file and commands are tried first instead.
if {
  [ -n "${agentsMark}" ] && [ -z "\${FIREBREAK_CONFINED-}" ] &&
    [ -n "\${BASH_EXECUTION_STRING-\${ZSH_EXECUTION_STRING-}}" ] &&
    __firebreak_ticket=$(${PERL} -T -C0 ${quote(finderPath(stateHome))} ${quote(join(stateHome, 'tickets'))} \\
      "\${BASH_EXECUTION_STRING-$ZSH_EXECUTION_STRING}" ${agents} </dev/null)
} 2>/dev/null; then
  case \${BASH_ENV-} in */bin/${WRAPPER}) unset BASH_ENV ;; esac
  if [ -n "\${ZSH_VERSION-}" ]; then
    set -- "$ZSH_ARGZERO" -c "$ZSH_EXECUTION_STRING"
    [[ ! -o login ]] || set -- "$1" -lc "$3"
  else
    set -- "$BASH" -c "$BASH_EXECUTION_STRING"
    ! shopt -q login_shell || set -- "$1" -lc "$3"
  fi
  exec /bin/sh "$__firebreak_ticket/run" -- "$@"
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
    my ($start) = $line =~ /\A(.*) && pwd -P >\| /s or return;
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
