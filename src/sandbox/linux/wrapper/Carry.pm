# Carries a command's folder and exported variables over to the persistent shell that it was typed into.
package Carry;
use strict;
use Sys;

my ($reader, $writer, $script, %before);
my $report = '';

# Looked at before the wrapper opens anything of its own.
my $has_functions = -p '/proc/self/fd/5' && (readlink('/proc/self/fd/5') // '') =~ /^pipe:/;

sub quote { "'" . $_[0] =~ s/'/'\\''/gr . "'" }

# Gives the command, made to report its variables when it ends. Descriptor 5 may bring the shell's functions.
sub wrap {
  my ($command) = @_;
  open $script, '>&=', 3 or die "--carry needs descriptor 3\n";
  my $functions = $has_functions ? '. /dev/fd/5 2>/dev/null; exec 5<&-; ' : '';
  pipe $reader, $writer;
  return "${functions}trap '/usr/bin/env -0 2>/dev/null >&193' EXIT; $command";
}

sub start_from { %before = @_ }

# In the command's process. A process that it leaves running must not keep the calling shell waiting.
sub redirect {
  return if !$script;
  close $script;
  Sys::call('dup3', fileno $writer, 193, 0);
}

sub release { close $_ for grep { defined } $script, $reader, $writer }

sub descriptor { $reader && fileno $reader }

sub collect { sysread $reader, $report, 65536, length $report }

sub finish {
  my ($status) = @_;
  return if !$script;
  collect() while (Sys::poll(0, descriptor()))[0];
  my %after = map { split /=/, $_, 2 } grep { /=/ } split /\0/, $report;
  # The calling shell would run a prompt's code outside the sandbox.
  my @names = grep { /\A[A-Za-z_]\w*\z/ && !/\A(?:_|SHLVL|(?:OLD)?PWD|PROMPT_COMMAND|PS\d)\z/ } sort keys %{ { %before, %after } };
  my @lines = map { exists $after{$_} ? "export $_=" . quote($after{$_}) : "unset $_" }
    grep { exists $after{$_} != exists $before{$_} || $after{$_} ne $before{$_} } %after ? @names : ();
  push @lines, 'cd -- ' . quote($after{PWD}) if $after{PWD} && $after{PWD} ne $before{PWD};
  Sys::write_all($script, join '', map { "$_\n" } @lines, "(exit $status)");
  release();
}

1;
