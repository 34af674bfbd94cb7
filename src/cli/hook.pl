# Has a running guard answer a hook call, which saves starting Node: hook.pl NODE CLI hook ARGUMENTS...
# Whatever this cannot get an answer to goes to Node, with the payload. ./hook-server.ts is the other end.
use strict;
$SIG{__WARN__} = sub { };

my ($node, $cli, undef, @arguments) = @ARGV;
my ($timeout) = "@arguments" =~ /--timeout (\d+)\z/;
my ($MAX_PAYLOAD, $MAX_SOCKET_PATH, $DEADLINE_SHARE) = (8 << 20, 107, 0.9);
my $payload = '';

sub use_node {
  $ENV{FIREBREAK_HOOK_FAILURE} = $_[0] if @_;
  alarm 0;
  if (length $payload) {
    pipe my $reader, my $writer or exit 1;
    if (!(fork // exit 1)) {
      close $_ for $reader, \*STDOUT, \*STDERR;
      do { print $writer $payload } while sysread STDIN, $payload, 1 << 16;
      exit;
    }
    open STDIN, '<&', $reader;
  }
  exec { $node } @ARGV or exit 127;
}

# As `shortHash` in ../platform/workspace.ts.
sub short_hash {
  use integer;
  my $hash = 0xcbf29ce4 << 32 | 0x84222325;
  $hash = ($hash ^ $_) * (1 << 40 | 0x1b3) for unpack 'C*', $_[0];
  return sprintf '%016x', $hash;
}

sub nearest_guard {
  for (my $folder = $_[0]; length $folder; $folder =~ s{/[^/]*\z}{} or return) {
    my $path = "$ENV{FIREBREAK_HOME}/workspaces/" . short_hash($folder) . '/run/hooks.sock';
    next if !-S $path || length $path > $MAX_SOCKET_PATH;
    my $socket;
    return socket($socket, 1, 1, 0) && connect($socket, pack 'S Z*', 1, $path) ? $socket : undef;
  }
}

my $cwd = readlink '/proc/self/cwd';
use_node() if !$timeout || $timeout < 10 || readlink '/proc/self' != $$;
$SIG{ALRM} = sub { use_node('no decision came in time') };
alarm $timeout * $DEADLINE_SHARE;
my $guard = nearest_guard($cwd) or use_node();
while (sysread STDIN, $payload, 1 << 16, length $payload) { use_node() if length $payload > $MAX_PAYLOAD }

$SIG{PIPE} = 'IGNORE';
my $namespaces = join ' ', map { readlink "/proc/self/ns/$_" } qw(pid mnt);
my $request = pack '(N/a*)*', $cli, $namespaces, $$, $cwd, join("\0", @arguments), join("\0", %ENV), $payload;
$request = pack 'N/a*', $request;
while (length $request) { substr $request, 0, syswrite($guard, $request) // last, '' }
my $answer = '';
1 while sysread $guard, $answer, 1 << 16, length $answer;
my ($status, $stdout, $stderr, $end) = unpack '(N/a*)*', $answer;
use_node() if $status eq 'cold';
use_node("The connection to Firebreak's guard was lost") if $end ne 'end';
print STDOUT $stdout;
print STDERR $stderr;
exit $status;
