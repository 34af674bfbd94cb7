# The system calls that are held, and what decides each.
package Calls;
use strict;
use Sys;
use Trap;

our %OPENINGS = (
  open    => sub { Files::opens($_[0], undef, 0, $_[0]{arguments}[1]) },
  openat  => sub { Files::opens($_[0], 0,     1, $_[0]{arguments}[2]) },
  openat2 => sub { Files::opens($_[0], 0,     1, unpack 'Q', Trap::memory($_[0], $_[0]{arguments}[2], 8)) },
  creat   => sub { Files::opens($_[0], undef, 0, $Files::CREATES | $Files::WRITES) },
);

my $NO_FOLLOW = 0x100;
our %ENTRIES  = (
  mkdir     => sub { Entries::creates($_[0], 'folder', undef, 0) },
  mkdirat   => sub { Entries::creates($_[0], 'folder', 0,     1) },
  mknod     => sub { Entries::creates($_[0], 'other',  undef, 0) },
  mknodat   => sub { Entries::creates($_[0], 'other',  0,     1) },
  symlink   => sub { Entries::creates($_[0], 'link',   undef, 1) },
  symlinkat => sub { Entries::creates($_[0], 'link',   1,     2) },
  unlinkat  => sub { Entries::changes($_[0], 'delete', 0, 0,     1) },
  lchown    => sub { Entries::changes($_[0], 'modify', 0, undef, 0) },
  fchmodat  => sub { Entries::changes($_[0], 'modify', 1, 0,     1) },
  fchownat  => sub { Entries::changes($_[0], 'modify', !($_[0]{arguments}[4] & $NO_FOLLOW), 0, 1) },
  rename    => sub { Entries::transfers($_[0], 'rename', 0,                       undef, 0, undef, 1) },
  renameat  => sub { Entries::transfers($_[0], 'rename', 0,                       0,     1, 2,     3) },
  renameat2 => sub { Entries::transfers($_[0], 'rename', Trap::integer($_[0], 4), 0,     1, 2,     3) },
  link      => sub { Entries::transfers($_[0], 'link',   0,                       undef, 0, undef, 1) },
  linkat    => sub { Entries::transfers($_[0], 'link',   Trap::integer($_[0], 4), 0,     1, 2,     3) },
  (map { $_ => sub { Entries::changes($_[0], 'delete', 0, undef, 0) } } qw(unlink rmdir)),
  (map { $_ => sub { Entries::changes($_[0], 'modify', 1, undef, 0) } } qw(chmod chown truncate utime utimes)),
  (map { $_ => sub { Entries::changes($_[0], 'modify', 0, 0,     undef) } } qw(fchmod fchown)),
  (map { $_ => sub { Entries::changes($_[0], 'modify', !($_[0]{arguments}[3] & $NO_FOLLOW), 0, 1) } } qw(fchmodat2 utimensat)),
);

my %USUAL = (
  %OPENINGS,
  execve   => sub { Launches::starts($_[0], undef, 0) },
  execveat => sub { Launches::starts($_[0], 0,     1) },
);

my %OTHER = (
  %ENTRIES,
  kill              => sub { Signals::signals($_[0], Trap::integer($_[0], 0), Trap::integer($_[0], 1)) },
  pidfd_send_signal => \&Signals::signals_by_descriptor,
  connect           => \&Sockets::connects,
  listen            => \&Sockets::listens,
  sendto            => sub { Sockets::sends($_[0], @{ $_[0]{arguments} }[4, 5, 3]) },
  sendmsg           => sub { Sockets::sends_message($_[0], 2) },
  sendmmsg          => sub { Sockets::sends_message($_[0], 3) },
);

# Staged, these can do no harm that the stage or the read-only machine does not catch, and installs make many.
my %METADATA = map { $_ => 1 } qw(fchmod fchown utime utimes utimensat);

my ($profile, $has_others);

sub held_at { my ($level) = @_; grep { $level ne 'staged' || !$METADATA{$_} } keys %USUAL, keys %OTHER }

# Called while the command's process makes its mounts, so that the two overlap.
sub load_usual { require Files; require Launches }

sub set_up { $profile = $_[1]; Files::set_up(@_) }

# Compiling these would be a tenth of a short command's time, and many make none of their calls.
sub load_others {
  return if $has_others;
  require Entries;
  require Signals;
  require Sockets;
  Sockets::set_up($profile);
  $has_others = 1;
}

sub answer_next {
  my $call = Trap::next_call() or return;
  my $usual = $USUAL{ $call->{name} };
  eval { $usual or load_others(); ($usual // $OTHER{ $call->{name} })->($call); 1 } or Trap::finish($call, Sys::EPERM);
}

1;
