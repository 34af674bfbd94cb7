# Starts the command inside the sandbox, and answers its held calls for as long as any of its processes lives.
package Supervisor;
use strict;
use Calls;
use Carry;
use Channel;
use Family;
use Floor;
use Output;
use Sys;
use Trap;

our @PASSED_SIGNALS = qw(TERM INT HUP QUIT);
# Left running, these would serve the person's own commands from inside the sandbox.
my $HELPER = qr/\A(?:gpg-agent|keyboxd|dirmngr|scdaemon|ssh)\z/;
# Compilers' helpers exit just after their parent.
my $GRACE_SECONDS = 0.15;
my $STILL_OPEN    = 'Firebreak: the command has ended, and its changes are still being checked or reviewed. Do not run it again.';
# Held open, so that the kernel takes the sandbox's mounts down after the caller has its answer.
my $mounts;

# Gives the command's process and the descriptor of its held calls, or dies with why this level does not work.
sub start {
  my ($level, $profile, $become) = @_;
  pipe my $from_child, my $to_parent;
  pipe my $from_parent, my $to_child;
  my $pid = fork // die "no process could be started: $!\n";
  if (!$pid) {
    close $_ for $from_child, $to_child;
    my $folder   = readlink '/proc/self/cwd';
    my $listener = eval {
      Floor::enter($level, $profile);
      chdir $folder or die "$folder could not be entered: $!\n";
      Trap::install([Calls::held_at($level)], $level ne 'staged');
    };
    syswrite $to_parent, $listener // $@;
    $become->() if sysread $from_parent, my $go, 1;
    Sys::leave(127);
  }
  close $_ for $to_parent, $from_parent;
  Calls::load_usual();
  my $said = '';
  1 while !defined sysread($from_child, $said, 4096) && $! == Sys::EINTR;
  my $listener = $said =~ /\A\d+\z/ ? eval { Trap::listen_to($pid, $said) } : undef;
  if (!defined $listener) {
    close $to_child;
    waitpid $pid, 0;
    die $said =~ /\A\d+\z/ ? $@ : $said || "it ended without a message\n";
  }
  open $mounts, '<', '/proc/' . Sys::proc_id($pid) . '/ns/mnt';
  Calls::set_up($level, $profile, Sys::proc_id($pid));
  syswrite $to_child, 'g';
  return ($pid, $listener);
}

# The folders that were removed and made again. Only an attribute, which Node cannot read, tells them apart.
sub replaced_folders {
  my ($real, $upper) = @_;
  return if !lstat $real || !-d _;
  my $value = "\0";
  return $real if syscall($Sys::NUMBER{lgetxattr}, $upper, my $name = 'user.overlay.opaque', $value, 1) == 1 && $value eq 'y';
  opendir my $listing, $upper or return;
  return map { replaced_folders("$real/$_", "$upper/$_") }
    grep { !/\A\.\.?\z/ && lstat "$upper/$_" && -d _ } readdir $listing;
}

sub look {
  my ($level, $profile) = @_;
  return map { replaced_folders($_->[0], "$_->[2]/upper") } grep { $_->[1] eq 'overlay' } Floor::mounts_for($level, $profile);
}

sub refresh {
  my ($profile) = @_;
  my %living = Family::descendants() or return;
  my $helper = fork // return;
  Floor::refresh((sort { $a <=> $b } keys %living)[0], $profile), Sys::leave(0) if !$helper;
  waitpid $helper, 0;
}

# `$front` is a socket to the process that the caller waits for.
sub run {
  my ($profile, $front, $become) = @_;
  Family::adopt_orphans();
  my ($level, $pid, $listener, $cause);
  # The guard lands staged writes with its own rights, which would take them past an agent's own sandbox.
  my $is_enclosed = Trap::namespace_of('self', 'mnt') ne $profile->{mounts}[0][0];
  for (grep { $_ ne 'staged' || !$is_enclosed } map { $_->[0] } @{ $profile->{level} }) {
    ($pid, $listener) = eval { start($_, $profile, $become) } and $level = $_, last;
    $cause ||= $@ =~ s/\n\z//r;
  }
  my $report = sub { Sys::write_all($front, Channel::encode(@_)) if $front; undef $front };
  if (!$level) {
    Channel::notify('failed', $cause);
    return $report->(126, "Firebreak did not run this command, because its sandbox could not start: $cause. Tell the user.");
  }
  Channel::notify('started', $level, $pid);
  Output::close_ends('writer');
  Carry::release();
  open $_, '+<', '/dev/null' for \*STDIN, \*STDOUT, \*STDERR;
  chdir '/';

  pipe my $woken, my $wake;
  my %last_signalled;
  $SIG{CHLD} = sub { syswrite $wake, '.' };
  $SIG{$_}   = sub { $last_signalled{ $_[0] } = Sys::now() } for @PASSED_SIGNALS;
  syswrite $wake, '.';
  # Perl runs a handler only between its own steps, so one that comes just before the wait would not end it.
  my $command = Sys::call('pidfd_open', 0 + $pid, 0);
  my %orders = (look => sub { refresh($profile); Channel::notify('looked', look($level, $profile)) });
  my ($started_at, $status, $exited_at, $is_reported, $is_over) = Sys::now();

  until ($is_over && !$front) {
    my $timeout = defined $status && !$is_reported ? 0.02 : 1;
    my @awaited = ($listener, Channel::descriptor(), $front && fileno $front, fileno $woken, defined $status ? () : $command);
    # An install makes tens of thousands of held calls, with nothing else between them.
    if (!defined $status) {
      my $is_only_held = Sys::first_alone(@awaited);
      Calls::answer_next() while $is_only_held->();
    }
    my ($held, $ordered, $told, $reaped, $has_exited) = Sys::poll($timeout, @awaited);
    # An update may remove the wrapper's files while a server runs on.
    Calls::load_others() if Sys::now() > $started_at + 0.5;
    if    ($held & 1) { Calls::answer_next() }
    elsif ($held)     { undef $listener }
    if ($ordered && !Channel::receive(\%orders)) {
      Family::end_all();
      $report->(126, "Firebreak's guard stopped, so this command was ended. Run it again.");
      return;
    }
    if ($told && $front) {
      my $count = sysread $front, my $names, 256;
      return Family::end_all() if defined $count && $count == 0;
      $report->(126, $STILL_OPEN) if $is_reported && Sys::now() - $exited_at > 1;
      # A signal for the whole process group has reached the command already.
      kill $_, $pid for grep { !defined $status && Sys::now() - $last_signalled{$_} > 0.2 } split ' ', $names;
      # With the command gone, a signal is meant for the wait for a person. One that comes at once is an echo.
      $report->(126, "Firebreak has not applied this command's changes yet: see \"firebreak pending\".")
        if $count && defined $status && Sys::now() - $exited_at > 1;
    }
    # Left unread, this would keep the loop spinning for as long as the guard or a person takes to answer.
    sysread $woken, my $dots, 4096 if $reaped;
    next if $is_over || ($held & 1 && !$reaped && !$has_exited && !defined $status);

    my $child;
    while (($child = waitpid -1, 1) > 0) {
      ($status, $exited_at) = ($? & 127 ? 128 + ($? & 127) : $? >> 8, Sys::now()) if $child == $pid;
    }
    $is_over = $child < 0;
    $status //= 137 if $is_over;
    if (defined $status && !$is_reported && ($is_over || Sys::now() - $exited_at > $GRACE_SECONDS)) {
      my %left = $is_over ? () : Family::descendants();
      Family::end_all(), $is_over = 1 if !$is_over && !grep { $_ !~ $HELPER } values %left;
      $is_reported = 1;
      Channel::ask($report, 'exited', $status, $is_over ? 'over' : 'running', look($level, $profile));
    }
    elsif ($is_over) { Channel::notify('over', look($level, $profile)) }
  }
}

1;
