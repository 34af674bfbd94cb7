# Decides held socket calls. A connection goes ahead, fails, or is made to the guard's relay in its place.
package Sockets;
use strict;
use Channel;
use Files;
use Launches;
use Sys;
use Trap;

my ($UNIX, $IPV4, $IPV6) = (1, 2, 10);
my ($guards_network, %routes);

sub set_up { $guards_network = $_[0]{network}[0][0] }

# The host and port of an internet address.
sub parse {
  my ($address) = @_;
  my ($family, $port) = unpack 'S n', $address;
  return (join('.', unpack 'x4 C4', $address), $port) if $family == $IPV4 && length $address >= 8;
  return if $family != $IPV6 || length $address < 24;
  return (join('.', unpack 'x20 C4', $address), $port) if substr($address, 8, 12) eq "\0" x 10 . "\xff\xff";
  return (join(':', map { sprintf '%x', $_ } unpack 'x8 n8', $address), $port);
}

# An address of the same family, at a host of this machine.
sub local_address {
  my ($like, $host, $port) = @_;
  my $bytes = $host =~ /\./ ? "\0" x 10 . "\xff\xff" . pack('C4', split /\./, $host) : "\0" x 15 . "\1";
  return unpack('S', $like) == $IPV4
    ? pack('S n a4 x8', $IPV4, $port, substr $bytes, 12)
    : pack('S n x4 a16 x4', $IPV6, $port, $bytes);
}

# Gives what `$use` makes of the caller's own socket.
sub with_socket {
  my ($call, $use) = @_;
  my $socket = Trap::take_descriptor(Sys::own_id((Trap::process_of($call->{thread}))[0]), Trap::integer($call, 0));
  my $result = $use->($socket);
  Sys::call('close', $socket);
  return $result;
}

sub connect_instead {
  my ($call, $address) = @_;
  Trap::finish($call, with_socket($call, sub { Sys::call('connect', $_[0], $address, length $address) < 0 ? 0 + $! : 0 }));
}

sub is_stream {
  my ($type, $length) = (pack('l', 1), pack 'l', 4);
  syscall $Sys::NUMBER{getsockopt}, $_[0], 1, 3, $type, $length;
  return unpack('l', $type) == 1;
}

# An agent's own sandbox may have given the command a network that leads nowhere else.
sub is_isolated { Trap::namespace_of($_[0]{thread}, 'net') ne $guards_network }

sub unix_name {
  my ($call, $address) = @_;
  my $name = substr $address, 2;
  return ('@' . substr($name, 1) =~ s/\0+\z//r, 'other') if $name =~ /\A\0/;
  return Files::resolve($call, Files::absolute($call, Sys::AT_FDCWD, unpack 'Z*', $name), 1);
}

sub connects_locally {
  my ($call, $address) = @_;
  my ($name, $kind) = unix_name($call, $address);
  return Trap::proceed($call) if $kind ne 'other' || ($name =~ /\A@/ ? is_isolated($call) : !-S $name);
  my $answered = sub {
    return Trap::finish($call, Sys::ECONNREFUSED) if $_[0] ne 'yes';
    # Nothing answers at a socket that is seen through an overlay.
    return Trap::proceed($call) if $name =~ /\A@/ || (stat $name)[0] == (stat "/proc/$call->{thread}/root$name")[0];
    connect_instead($call, pack 'S Z*', $UNIX, $name);
  };
  Channel::ask($answered, 'socket', $name, Launches::of($call));
}

sub connects {
  my ($call) = @_;
  my $address = Trap::memory($call, $call->{arguments}[1], $call->{arguments}[2] & 0xff);
  return connects_locally($call, $address) if unpack('S', $address) == $UNIX;
  my ($host, $port) = parse($address);
  return Trap::proceed($call) if !defined $host || is_isolated($call);
  my @question = ('dial', with_socket($call, \&is_stream) ? 'tcp' : 'udp', $host, $port, Launches::of($call));
  my $answered = sub {
    my ($route, @relay) = @_;
    return Trap::finish($call, Sys::ECONNREFUSED) if $route eq 'no';
    $routes{"@question"} = [@_];
    $route eq 'yes' ? Trap::proceed($call) : connect_instead($call, local_address($address, @relay));
  };
  $routes{"@question"} ? $answered->(@{ $routes{"@question"} }) : Channel::ask($answered, @question);
}

sub listens {
  my ($call) = @_;
  my $address = with_socket($call, sub {
    my ($name, $length) = ("\0" x 128, pack 'l', 128);
    syscall($Sys::NUMBER{getsockname}, $_[0], $name, $length) == 0 ? substr $name, 0, unpack 'l', $length : '';
  });
  my @where = unpack('S', $address) == $UNIX ? ((unix_name($call, $address))[0], 0) : parse($address);
  return Trap::proceed($call) if !@where || is_isolated($call);
  # The guard must know of the server before any other command can reach it.
  Channel::ask(sub { Trap::proceed($call) }, 'listens', @where);
}

# A datagram with an address of its own needs no connection, and so passes no relay.
sub sends {
  my ($call, $pointer, $length, $flags) = @_;
  my ($host, $port) = $pointer ? parse(Trap::memory($call, $pointer, $length & 0xff)) : ();
  return Trap::proceed($call) if !defined $host || is_isolated($call);
  my ($fast_open, $not_supported) = (0x20000000, 95);
  return Trap::finish($call, $not_supported) if $flags & $fast_open;
  return Trap::proceed($call) if $host =~ /\A(?:127\.|0:0:0:0:0:0:0:1\z)/;
  Channel::ask(sub { $_[0] eq 'yes' ? Trap::proceed($call) : Trap::finish($call, Sys::EPERM) }, 'datagram', $host, $port);
}

sub sends_message { sends($_[0], unpack('Q L', Trap::memory($_[0], $_[0]{arguments}[1], 12) . "\0" x 12), $_[0]{arguments}[ $_[1] ]) }

1;
