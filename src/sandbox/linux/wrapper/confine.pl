# Redeems a ticket, and runs its command in the sandbox: confine.pl TICKET [--carry | -- PROGRAM ARGUMENTS...]
# With --probe FOLDER, it prints which levels work on this machine.
use strict;
BEGIN { unshift @INC, $0 =~ s{/[^/]*\z}{}r }
use Carry;
use Channel;
use Family;
use Output;
use Supervisor;
use Sys;

my $REFUSED = 126;
my ($ticket, $option, @words) = @ARGV;

# The ticket's script set these aside, since they could load the caller's code into the wrapper.
for (qw(PERL5OPT PERL5LIB PERLLIB PERLIO PERL_UNICODE PERL_BADLANG)) {
  delete $ENV{$_};
  $ENV{$_} = delete $ENV{"FIREBREAK_$_"} if exists $ENV{"FIREBREAK_$_"};
}

sub finish {
  my ($status, $message) = @_;
  Sys::write_all(\*STDERR, "$message\n") if length $message;
  Carry::finish($status);
  Sys::leave($status);
}

sub probe {
  my ($folder) = @_;
  my %profile = ('staged-mount' => [["$folder/lower", 'overlay', $folder]]);
  for my $level (qw(staged fenced landlock)) {
    my ($pid) = eval { Supervisor::start($level, \%profile, sub { }) };
    waitpid $pid, 0 if $pid;
    print Channel::encode($level, $pid ? '' : $@ =~ s/\n\z//r);
  }
  exit;
}

# The guard's answer is a list of entries, each a name, a count and that many values.
sub redeem {
  my ($capability, @answer);
  my $exclusive_now = 2 | 4;
  open($capability, '<', "$ticket/capability") && flock $capability, $exclusive_now
    or die "its ticket has been used already. Send the command again.\n";
  if (!Channel::open_in($ticket)) {
    unlink "$ticket/run";
    die "its ticket has expired, or the guard was restarted. Send the command again.\n";
  }
  Channel::ask(sub { @answer = @_ }, 'redeem', scalar <$capability>, readlink '/proc/self/cwd');
  until (@answer) {
    Sys::poll(60, Channel::descriptor());
    Channel::receive({}) or die "the guard stopped. Send the command again.\n";
  }
  my %profile;
  while (my ($name, $count) = splice @answer, 0, 2) { push @{ $profile{$name} }, [splice @answer, 0, $count] }
  finish($REFUSED, $profile{refusal}[0][0]) if $profile{refusal};
  return \%profile;
}

# Stays as the process that the caller waits for: it passes signals in, and output and the exit status out.
sub attend {
  my ($supervisor) = @_;
  $SIG{$_}    = sub { syswrite $supervisor, "$_[0] " } for @Supervisor::PASSED_SIGNALS;
  $SIG{WINCH} = \&Output::resize;
  my $report = '';
  until ($report =~ s/\n\z//) {
    my ($reported, $carried, @printed) = Sys::poll(60, fileno $supervisor, Carry::descriptor(), Output::descriptors());
    Output::pump(@printed);
    Carry::collect() if $carried;
    next if !$reported || sysread $supervisor, $report, 65536, length $report;
    Family::end_all();
    finish($REFUSED, "Firebreak's sandbox stopped, so this command was ended. Run it again.");
  }
  for (1 .. 64) { Output::pump(Sys::poll(0, Output::descriptors())) or last }
  if (Output::is_open() && !fork) {
    # What the command left running still prints.
    Carry::release();
    Output::pump(Sys::poll(60, Output::descriptors())) while Output::is_open();
    Sys::leave(0);
  }
  finish(Channel::decode($report));
}

sub main {
  return probe($option) if $ticket eq '--probe';
  my $command = Sys::text_of("$ticket/command");
  $ENV{FIREBREAK_CONFINED} = 1;
  $command = Carry::wrap($command) if $option eq '--carry';
  my $profile = redeem();
  @words = ($profile->{shell}[0][0], '-c', $command) if $option ne '--';
  $ENV{ $_->[0] } //= $_->[1] for @{ $profile->{variable} // [] };
  Carry::start_from(%ENV);
  Family::mark($profile->{mark}[0][0]);
  Family::adopt_orphans();
  Output::set_up($profile);

  my %dispositions = map { $_ => $SIG{$_} || 'DEFAULT' } 'PIPE', @Supervisor::PASSED_SIGNALS;
  my $become = sub {
    @SIG{ keys %dispositions } = values %dispositions;
    Output::redirect();
    Carry::redirect();
    exec { $words[0] } @words;
    print STDERR "Firebreak could not start $words[0]: $!\n";
  };
  socketpair my $front, my $supervisor, 1, 1, 0 or die "$!\n";
  $SIG{PIPE} = 'IGNORE';
  # Otherwise `pkill -f` would take the wrapper for the command.
  $0 = 'confine';
  if (!(fork // die "no process could be started: $!\n")) {
    close $supervisor;
    Output::close_ends('reader');
    eval { Supervisor::run($profile, $front, $become); 1 } or Family::end_all();
    Sys::leave(0);
  }
  close $front;
  Channel::hang_up();
  Output::close_ends('writer');
  attend($supervisor);
}

eval { main() };
finish($REFUSED, "Firebreak did not run this command: $@" =~ s/\n\z//r);
