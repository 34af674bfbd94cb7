# A seccomp filter that holds chosen system calls until the supervisor answers. With no supervisor, they fail.
package Trap;
use strict;
use Sys;

my ($ALLOW, $HOLD, $FAIL) = (0x7fff0000, 0x7fc00000, 0x50000);
my ($RECEIVE, $SEND, $SET_FLAGS) = (0xc0502100, 0xc0182101, 0x40082104);
my $WRITING = 0x1 | 0x2 | 0x40 | 0x200;
my %NAME    = reverse %Sys::NUMBER;
my ($IOCTL, $READ_MEMORY) = @Sys::NUMBER{qw(ioctl process_vm_readv)};
my $listener;
my $reads_directly = !$Sys::IS_RENUMBERED;
my $buffer         = '';
vec($buffer, 4095, 8) = 0;
my $into_buffer = pack 'P Q', $buffer, length $buffer;

sub step     { pack 'S C C L', @_ }
sub load     { step(0x20, 0, 0, $_[0]) }
sub argument { load(16 + 8 * $_[0] + ($_[1] // 0)) }
sub give     { step(0x06, 0, 0, $_[0]) }
sub if_equal { my ($value, @steps) = @_; (step(0x15, 0, scalar @steps, $value), @steps) }
sub if_set   { my ($bits,  @steps) = @_; (step(0x45, 0, scalar @steps, $bits),  @steps) }

# In the command's process. Gives the descriptor on which held calls arrive.
sub install {
  my ($names, $holds_reads) = @_;
  my %steps = map { $_ => [give($HOLD)] } @$names;
  my %flags_at = (open => 1, openat => 2);
  $steps{$_} = [argument($flags_at{$_}), if_set($WRITING, give($HOLD)), give($ALLOW)] for $holds_reads ? () : keys %flags_at;
  $steps{sendto} = [argument(5), if_equal(0, give($ALLOW)), give($HOLD)];
  # `timeout` signals its child and then its own group. Holding the second would let the child handle both.
  $steps{kill} = [argument(0), if_equal(0, give($ALLOW)), give($HOLD)];
  # io_uring would open and connect with no call to hold. Programs fall back when it is missing.
  $steps{io_uring_setup} = [give($FAIL | Sys::ENOSYS)];
  # A process that has made itself undumpable could not be read.
  $steps{prctl} = [argument(0), if_equal(4, give($FAIL)), give($ALLOW)];
  my @program = (
    load(4), step(0x15, 1, 0, 0xc0000000 | $Sys::MACHINE), give($FAIL | Sys::ENOSYS),
    load(0), if_set(0x40000000, give($FAIL | Sys::ENOSYS)),
    (map { if_equal($Sys::NUMBER{$_}, @{ $steps{$_} }) } grep { exists $Sys::NUMBER{$_} } sort keys %steps),
    give($ALLOW),
  );
  my $code   = join '', @program;
  my $filter = pack 'S x6 P', scalar @program, $code;
  my ($new_listener, $no_slowdown, $uninterrupted) = (8, 4, 32);
  # Linux before 5.19 lacks the last flag.
  my $descriptor = Sys::call('seccomp', 1, $new_listener | $no_slowdown | $uninterrupted, $filter);
  return $descriptor >= 0 ? $descriptor : Sys::must('seccomp is refused', 'seccomp', 1, $new_listener | $no_slowdown, $filter);
}

sub take_descriptor {
  my ($pid, $descriptor) = @_;
  my $process = Sys::call('pidfd_open', 0 + $pid, 0);
  my $copy    = Sys::call('pidfd_getfd', $process, 0 + $descriptor, 0);
  local $!;
  Sys::call('close', $process);
  return $copy;
}

sub listen_to {
  $listener = take_descriptor(@_);
  $listener >= 0 or die "a parent may not inspect its child here (see kernel.yama.ptrace_scope)\n";
  # Wakes the supervisor on the caller's processor, where Linux 6.6 or later can.
  Sys::call('ioctl', $listener, $SET_FLAGS, 1);
  return $listener;
}

# The next held call, or nothing if its process has died meanwhile.
sub next_call {
  syscall($IOCTL, $listener, $RECEIVE, my $notice = "\0" x 80) == 0 or return;
  my ($id, $thread, $number, @arguments) = unpack 'Q L x4 l x12 Q6', $notice;
  $thread = Sys::proc_id($thread) if $Sys::IS_RENUMBERED;
  return { id => $id, thread => $thread, name => $NAME{$number}, arguments => \@arguments };
}

sub proceed { syscall $IOCTL, $listener, $SEND, my $response = pack 'Q x12 L', $_[0]{id}, 1 }

# Ends the call with this error number, or with success for 0, without the kernel making it.
sub finish { syscall $IOCTL, $listener, $SEND, my $response = pack 'Q x8 l x4', $_[0]{id}, -$_[1] }

sub integer { unpack 'l', pack 'L', $_[0]{arguments}[ $_[1] ] & 0xffffffff }

sub memory {
  my ($call, $address, $length) = @_;
  if ($reads_directly && $address && $length <= length $buffer) {
    my $count = syscall $READ_MEMORY, 0 + $call->{thread}, $into_buffer, 1, my $from = pack('Q Q', $address, $length), 1, 0;
    return $count < 0 ? '' : substr $buffer, 0, $count if $count >= 0 || $! != Sys::EPERM;
    # Some agents' own sandboxes forbid that call.
    $reads_directly = 0;
  }
  $call->{memory} or sysopen $call->{memory}, "/proc/$call->{thread}/mem", 0 or die "unreadable\n";
  my $bytes = '';
  sysread $call->{memory}, $bytes, $length if sysseek $call->{memory}, $address, 0;
  return $bytes;
}

sub string {
  my $bytes = memory(@_, 256);
  return unpack 'Z*', index($bytes, "\0") < 0 ? memory(@_, 4096) : $bytes;
}

# The process that a thread belongs to, and its parent.
sub process_of { Sys::text_of("/proc/$_[0]/status") =~ /^Tgid:\s*(\d+).*^PPid:\s*(\d+)/ms }

sub namespace_of { readlink "/proc/$_[0]/ns/$_[1]" }

1;
