# Finds and ends a confined command's processes. They keep their real ids, so `kill $!` and pid files work.
package Family;
use strict;
use Sys;

# The kernel ignores this limit, every process inherits it, and none may raise it. So it can serve as a mark.
my $RLIMIT_LOCKS = 10;

sub mark { Sys::must('the command could not be marked', 'prlimit64', 0, $RLIMIT_LOCKS, pack('Q Q', $_[0], $_[0]), 0) }

sub is_marked { Sys::text_of("/proc/$_[0]/limits") =~ /^Max file locks +\d{13} /m }

# Orphans then come to this process, and stay its descendants.
sub adopt_orphans { Sys::call('prctl', 36, 1, 0, 0, 0) }

# Each living descendant, with its name.
sub descendants {
  my (%children, %names, %found);
  opendir my $proc, '/proc' or return;
  for my $pid (grep { /^\d/ } readdir $proc) {
    my ($name, $state, $parent) = Sys::text_of("/proc/$pid/stat") =~ /\((.*)\) (\S) (\d+)/s or next;
    push @{ $children{$parent} }, $pid;
    $names{$pid} = $name if $state ne 'Z';
  }
  for (my @next = readlink '/proc/self'; @next;) {
    @next = map { @{ $children{$_} // [] } } @next;
    $found{$_} = $names{$_} for grep { exists $names{$_} } @next;
  }
  return %found;
}

sub end_all {
  for (1 .. 1000) {
    1 while waitpid(-1, 1) > 0;
    my %living = descendants() or return;
    kill 'KILL', map { Sys::own_id($_) // () } keys %living;
    select undef, undef, undef, 0.002;
  }
}

1;
