# Decides the held calls that make, remove, move or link a folder's entries, or change their modes and times.
package Entries;
use strict;
use Files;
use Sys;
use Trap;

sub creates {
  my ($call, $made, @where) = @_;
  my $named = Files::path_in($call, @where);
  return Trap::proceed($call) if Files::is_free($named);
  my ($path, $kind) = Files::resolve($call, $named, 0);
  Files::check($call, \&Trap::proceed, $kind eq 'none' ? ['create', $path, $made] : ());
}

sub changes {
  my ($call, $operation, $follows, @where) = @_;
  my $named = Files::path_in($call, @where);
  return Trap::proceed($call) if Files::is_free($named);
  my ($path, $kind) = Files::resolve($call, $named, $follows);
  Files::check($call, \&Trap::proceed, $kind && $kind ne 'none' && $path !~ $Files::HARMLESS_DEVICE ? [$operation, $path, $kind] : ());
}

sub transfers {
  my ($call, $verb, $flags, @where) = @_;
  my @named = (scalar Files::path_in($call, @where[0, 1]), scalar Files::path_in($call, @where[2, 3]));
  return Trap::proceed($call) if Files::is_free($named[0]) && Files::is_free($named[1]) && !may_be_stuck(@named);
  my ($from, $kind)     = Files::resolve($call, $named[0], $verb eq 'link' && $flags & 0x400);
  my ($to,   $replaced) = Files::resolve($call, $named[1], 0);
  return Trap::proceed($call) if !defined $to;
  my @steps = [$replaced eq 'none' ? 'create' : 'modify', $to, $kind eq 'folder' ? 'moved folder' : 'file'];
  return Files::check($call, \&Trap::proceed, @steps) if !$kind || $kind eq 'none';
  my $is_plain = $replaced eq 'none' ? $verb eq 'link' || $flags <= 1 : $verb eq 'rename' && !$flags;
  my $then = $is_plain ? sub { bridge($call, $verb, $from, $to, $kind) } : \&Trap::proceed;
  Files::check($call, $then, [$verb eq 'link' ? 'link' : 'delete', $from, $kind eq 'folder' ? 'moved folder' : $kind], @steps);
}

# The sandbox's mounts, and an overlay's older folders, would fail moves and links that work on the machine.
sub may_be_stuck {
  my ($from, $to) = @_;
  my ($kind, $top) = Sys::innermost(\%Files::mounts, $from);
  return $top ne (Sys::innermost(\%Files::mounts, $to))[1] || ($kind eq 'overlay' && -d $from);
}

sub bridge {
  my ($call, $verb, $from, $to, $kind) = @_;
  my ($from_kind, $from_top) = Sys::innermost(\%Files::mounts, $from =~ s{/[^/]*\z}{}r);
  my ($to_kind,   $to_top)   = Sys::innermost(\%Files::mounts, $to   =~ s{/[^/]*\z}{}r);
  my $is_stuck =
    $from_top eq $to_top
    ? $from_kind eq 'overlay' && $kind eq 'folder' && -d $from
    : $from_top && $to_top && (stat $from_top)[0] == (stat $to_top)[0];
  return Trap::proceed($call) if !$is_stuck || Trap::namespace_of($call->{thread}, 'mnt') ne $Files::own_mounts;
  my $root = $from_kind eq 'direct' && $to_kind eq 'direct' ? '' : "/proc/$call->{thread}/root";
  return Trap::finish($call, 0) if $verb eq 'link' ? link "$root$from", "$root$to" : rename "$root$from", "$root$to";
  return Trap::finish($call, 0 + $!) if $! != Sys::EXDEV;
  my $is_done = $verb eq 'link' ? $kind eq 'file' && copy("$root$from", "$root$to") : move("$root$from", "$root$to");
  Trap::finish($call, $is_done ? 0 : Sys::EXDEV);
}

sub move {
  local $ENV{PATH} = '/usr/bin:/bin';
  return system('mv', '-fT', '--', @_) == 0;
}

sub copy {
  my ($from, $to) = @_;
  my @stats = stat $from;
  open my $source, '<', $from or return 0;
  sysopen my $copy, $to, 0x1 | 0x40 | 0x80, 0600 or return 0;
  while (sysread $source, my $bytes, 1 << 20) { Sys::write_all($copy, $bytes) or return !unlink $to }
  return chmod($stats[2] & 07777, $copy) && utime $stats[8], $stats[9], $copy;
}

1;
