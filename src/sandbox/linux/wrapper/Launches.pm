# Puts each program's start to the guard.
package Launches;
use strict;
use Channel;
use Files;
use Sys;
use Trap;

my ($MAX_WORDS, $MAX_VARIABLES, $MAX_REMEMBERED) = (200, 1000, 2000);
my (%last_launch, %by_words);

# The number of the launch that the caller runs, which a forked process shares with its parent.
sub of {
  my $pid = $_[0]{thread};
  while ($pid > 1 && !$last_launch{$pid}) {
    my ($process, $parent) = Trap::process_of($pid) or last;
    $pid = $process == $pid ? $parent : $process;
  }
  return $last_launch{$pid} if $last_launch{$pid};
  # A daemon has lost its parents, but still has their program and their words.
  my $own = "/proc/$_[0]{thread}";
  return $by_words{ readlink("$own/exe") . "\0" . Sys::text_of("$own/cmdline") } // 0;
}

sub starts {
  my ($call, $folder_at, $path_at) = @_;
  my $named = Files::path_in($call, $folder_at, $path_at);
  # A search along PATH tries many names that are not there.
  my ($program, $kind) = Files::resolve($call, $named, 0);
  return Trap::proceed($call) if !$kind || $kind eq 'none';
  ask($call, $path_at, $program, 'launch');
}

sub strings_at {
  my ($call, $argument, $limit) = @_;
  my @strings;
  for my $address (unpack 'Q*', Trap::memory($call, $call->{arguments}[$argument], 8 * $limit)) {
    last if !$address;
    push @strings, Trap::string($call, $address);
  }
  return @strings;
}

# Before the guard stops a launch, it may want the variables that say which database the launch is for.
sub ask {
  my ($call, $path_at, $program, @question) = @_;
  my @words = strings_at($call, $path_at + 1, $MAX_WORDS);
  my $id;
  my $answered = sub {
    my ($answer, @names) = @_;
    if ($answer eq 'variables') {
      my %is_wanted = map { $_ => 1 } @names;
      my @set       = grep { /^(\w+)=/ && $is_wanted{$1} } strings_at($call, $path_at + 2, $MAX_VARIABLES);
      return ask($call, $path_at, $program, 'launch-with', join "\0", @set);
    }
    return Trap::finish($call, Sys::EPERM) if $answer ne 'yes';
    $last_launch{ $call->{thread} } = $id;
    %by_words = () if keys %by_words > $MAX_REMEMBERED;
    $by_words{ join '', map { "$_\0" } $program, @words } = $id;
    Trap::proceed($call);
  };
  $id = Channel::ask($answered, @question, $program, scalar readlink("/proc/$call->{thread}/cwd"), of($call), @words);
}

1;
