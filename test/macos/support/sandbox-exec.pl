# A stand-in for macOS's sandbox-exec on Linux: sandbox-exec.pl DIST IGNORED-OPERATIONS (-f FILE | -p TEXT) PROGRAM...
# It reads the profile strictly, becomes the program, and enforces the profile on its system calls through seccomp.
# It follows published accounts of Seatbelt, and so shows only that Firebreak works if those are right.
use strict;
BEGIN { unshift @INC, "$ARGV[0]/wrapper" }
use Calls;
use Entries;
use Files;
use POSIX ();
use Sockets;
use Sys;
use Trap;

my (undef, $ignored, $option, $source, @words) = @ARGV;
my $RLIMIT_RTTIME = 15;
my @OPERATIONS    = qw(default file-write* file-write-unlink file-read-data network-outbound signal process-exec
  appleevent-send lsopen job-creation file-mount user-preference-write);
my (%rules, $own_mark);

sub fail { print STDERR "sandbox-exec: $_[1]\n"; exit $_[0] }

# The sandbox that a process is in, by a limit that it has inherited.
sub mark_of { (Sys::text_of("/proc/$_[0]/limits") =~ /^Max realtime timeout +\S+ +(\d+)/m)[0] }

sub parse {
  my @stack = [];
  for ($_[0]) {
    until (/\G\z/gc) {
      if    (/\G(?:\s+|;.*)/gc)         { }
      elsif (/\G\(/gc)                  { push @stack, [] }
      elsif (@stack > 1 && /\G\)/gc)    { my $list = pop @stack; push @{ $stack[-1] }, $list }
      elsif (/\G"((?:[^"\\]|\\["\\])*)"/gc) {
        length(my $text = $1) <= 1023 or fail(65, 'Error reading string');
        $text =~ s/\\(.)/$1/g;
        push @{ $stack[-1] }, \$text;
      }
      elsif (/\G([\w*-]+)/gc) { push @{ $stack[-1] }, $1 }
      else                    { fail(65, 'syntax error at ' . substr $_, pos, 30) }
    }
  }
  @stack == 1 or fail(65, "syntax error: expecting ')'");
  return @{ $stack[0] };
}

# Gives a test of { path }, { host, port } or { sandbox }.
sub filter {
  my ($name, @arguments) = @{ $_[0] };
  my $text = ref $arguments[-1] eq 'SCALAR' ? ${ $arguments[-1] } : undef;
  if ($name =~ /\A(?:path-)?(?:literal|subpath)\z/) {
    $text =~ m{\A/(?:.*[^/])?\z}s or fail(65, "$name needs an absolute path with no final slash");
    return sub { $_[0]{path} eq $text || $name eq 'subpath' && index($_[0]{path}, "$text/") == 0 };
  }
  if ($name =~ /\A(?:path-)?regex\z/) {
    $text =~ s/\\\W//gr !~ /\\|\(\?|\{|[*+?]\?/ or fail(65, "unsupported syntax in the regular expression $text");
    my $pattern = qr/$text/s;
    return sub { defined $_[0]{path} && $_[0]{path} =~ $pattern };
  }
  if ($name eq 'remote' && $arguments[0] eq 'ip') {
    my ($port) = $text =~ /\Alocalhost:(\d+|\*)\z/ or fail(65, 'host must be * or localhost in network address');
    return sub { $_[0]{host} =~ /\A(?:127\.0\.0\.1|0:0:0:0:0:0:0:1)\z/ && ($port eq '*' || $port == $_[0]{port}) };
  }
  return filter($arguments[1]) if $name eq 'remote' && $arguments[0] eq 'unix-socket' && @arguments == 2;
  return sub { $_[0]{sandbox} eq $own_mark } if $name eq 'target' && $arguments[0] =~ /\A(?:self|same-sandbox)\z/;
  $name =~ /\Arequire-(?:all|not)\z/ or fail(65, "unbound variable: $name");
  my @tests = map { filter($_) } @arguments;
  return sub { my $subject = shift; my $all = !grep { !$_->($subject) } @tests; $name eq 'require-all' ? $all : !$all };
}

sub load {
  my ($version, @statements) = parse($option eq '-f' ? Sys::text_of($source) : $source);
  "@{ $version // [] }" eq 'version 1' or fail(65, 'no version specified');
  for (@statements) {
    my ($action, @rest) = @$_;
    $action =~ /\A(?:allow|deny)\z/ or fail(65, "unbound variable: $action");
    my @tests = map { filter($_) } grep { ref && "@$_" ne 'with no-sandbox' } @rest;
    for my $operation (grep { !ref } @rest) {
      grep { $_ eq $operation } @OPERATIONS or fail(65, "unbound variable: $operation");
      next if length $ignored && $operation =~ /$ignored/;
      # A rule with no filter is only the operation's default.
      @tests ? unshift @{ $rules{$operation} }, [$action, @tests] : push @{ $rules{$operation} }, [$action, sub { 1 }];
    }
  }
}

# The last match wins, and an operation's own rules come before those of its family.
sub allows {
  my ($operation, %subject) = @_;
  for (map { @{ $rules{$_} // [] } } $operation, $operation =~ /\Afile-write/ ? 'file-write*' : (), 'default') {
    my ($action, @tests) = @$_;
    $_->(\%subject) and return $action eq 'allow' for @tests;
  }
  return 0;
}

sub answer { $_[1] ? Trap::proceed($_[0]) : Trap::finish($_[0], Sys::EPERM) }

no warnings 'redefine';
*Files::check = sub {
  my ($call, undef, @steps) = @_;
  my %operations = (create => ['file-write-create'], delete => ['file-write-unlink'], link => []);
  $operations{modify} = [$call->{name} =~ /rename/ ? 'file-write-unlink' : 'file-write-data'];
  answer($call, !grep { my $path = $_->[1]; grep { !allows($_, path => $path) } @{ $operations{ $_->[0] } } } @steps);
};
*Files::opens = sub {
  my ($call, $folder_at, $path_at, $flags) = @_;
  my ($path, $kind) = Files::resolve($call, Files::path_in($call, $folder_at, $path_at), 1);
  my @operations =
      !$kind || $flags & 0x200000 ? ()
    : $kind eq 'none'             ? ($flags & 0x40 ? 'file-write-create' : ())
    :   (($flags & 3) == 1 ? () : 'file-read-data', $flags & 0x203 ? 'file-write-data' : ());
  answer($call, !grep { !allows($_, path => $path) } @operations);
};

sub reaches {
  my ($call, $pointer, $length) = @_;
  my $address = Trap::memory($call, $pointer, $length & 0xff);
  if (unpack('S', $address) == 1) {
    my ($path, $kind) = Sockets::unix_name($call, $address);
    return answer($call, $kind ne 'other' || allows('network-outbound', path => $path));
  }
  my ($host, $port) = Sockets::parse($address);
  answer($call, !defined $host || allows('network-outbound', host => $host, port => $port));
}

my %CALLS = (
  %Calls::OPENINGS,
  %Calls::ENTRIES,
  connect => sub { reaches($_[0], @{ $_[0]{arguments} }[1, 2]) },
  sendto  => sub { reaches($_[0], @{ $_[0]{arguments} }[4, 5]) },
  kill    => sub {
    my $pid = abs Trap::integer($_[0], 0);
    answer($_[0], !-e "/proc/$pid" || allows('signal', sandbox => mark_of($pid)));
  },
);

# It stands apart from the command, as the kernel does: no child, no group and no descriptor in common.
sub enforce {
  my ($pid, $from, $to) = @_;
  POSIX::setsid();
  POSIX::close($_) for grep { $_ != fileno $from && $_ != fileno $to } map { m{(\d+)\z} } glob '/proc/self/fd/*';
  chdir '/';
  $0 = 'seatbelt';
  sysread $from, my $descriptor, 16;
  my $listener = Trap::listen_to($pid, $descriptor);
  syswrite $to, 'g';
  while (1) {
    my ($held) = Sys::poll(60, $listener);
    Sys::leave(0) if $held && !($held & 1);
    my $call = $held && Trap::next_call() or next;
    eval { $CALLS{ $call->{name} }->($call); 1 } or Trap::finish($call, Sys::EPERM);
  }
}

load();
fail(71, 'sandbox_apply: Operation not permitted') if mark_of('self');
# A user namespace lets the enforcer read its commands' memory, though it is not their parent.
if (my ($uid, $gid) = $> ? ($>, 0 + $)) : ()) {
  Sys::must('user namespaces are refused', 'unshare', 0x10000000);
  for (['setgroups', 'deny'], ['uid_map', "$uid $uid 1"], ['gid_map', "$gid $gid 1"]) {
    open my $file, '>', "/proc/self/$_->[0]";
    syswrite $file, $_->[1];
  }
}
my $pid = $$;
$own_mark = 1e12 + $pid;
pipe my $from_command,  my $to_enforcer;
pipe my $from_enforcer, my $to_command;
if (my $child = fork) { waitpid $child, 0 }
else                  { fork ? Sys::leave(0) : enforce($pid, $from_command, $to_command) }
close $to_command;
Sys::must('no mark', 'prlimit64', 0, $RLIMIT_RTTIME, pack('Q Q', $own_mark, $own_mark), 0);
Sys::call('prctl', 38, 1, 0, 0, 0);
syswrite $to_enforcer, Trap::install([keys %CALLS], 1);
sysread $from_enforcer, my $go, 1 or fail(71, 'the stand-in could not start');
exec { $words[0] } @words;
fail(71, "execvp() of '$words[0]' failed: $!");
