# Puts each signal to a process outside the sandbox to the guard.
package Signals;
use strict;
use Channel;
use Family;
use Sys;
use Trap;

my ($last_signaller, $last_target);

sub signals {
  my ($call, $target, $signal) = @_;
  my $pid = abs $target;
  my $is_nested = $Sys::IS_RENUMBERED || Trap::namespace_of($call->{thread}, 'pid') ne Trap::namespace_of('self', 'pid');
  return Trap::proceed($call) if !$signal || !$pid || $is_nested;
  # Holding `kill A B` gives A the time to end B, which would turn a success into an error.
  return Trap::finish($call, 0) if $target > 0 && !-e "/proc/$pid" && $last_signaller == $call->{thread} && $last_target != $pid;
  ($last_signaller, $last_target) = ($call->{thread}, $pid) if -e "/proc/$pid";
  return Trap::proceed($call) if !-e "/proc/$pid" || Family::is_marked($pid);
  my $answered = sub {
    return Trap::finish($call, Sys::EPERM) if $_[0] ne 'yes';
    # It was there when the call was made, and may have ended while the guard decided.
    $target > 0 && !-e "/proc/$pid" ? Trap::finish($call, 0) : Trap::proceed($call);
  };
  Channel::ask($answered, 'signal', $target);
}

sub signals_by_descriptor {
  my ($call) = @_;
  my ($pid) = Sys::text_of("/proc/$call->{thread}/fdinfo/" . Trap::integer($call, 0)) =~ /^Pid:\s*(\d+)/m;
  signals($call, $pid, Trap::integer($call, 1));
}

1;
