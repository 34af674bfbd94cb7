# Decides held file calls. It resolves each path as the caller sees it, and asks the guard where the profile does not say.
package Files;
use strict;
use Channel;
use Sys;
use Trap;

our ($CREATES, $TRUNCATES, $APPENDS, $WRITES) = (0x40, 0x200, 0x400, 0x1 | 0x2 | 0x200);
my $OWN_DESCRIPTOR = qr{\A/(?:dev/(?:std(?:in|out|err)\z|fd/)|proc/(?:self|thread-self|\d+)/(?!root/|cwd/))};
our $HARMLESS_DEVICE = qr{\A/dev/(?:null|zero|full|u?random|tty|ptmx|pts/\w+|kvm|kfd|dxg|nvidia[\w/-]*|dri/\w+)\z};
our (%mounts, $own_mounts);
my (%zones, %free_folders, %unreadable, $own_root);

sub set_up {
  my ($level, $profile, $pid) = @_;
  my $kind = $level eq 'staged' ? 'staged' : 'fenced';
  %zones      = map { @$_ } @{ $profile->{"$kind-zone"} // [] };
  %mounts     = map { @$_[0, 1] } $level eq 'landlock' ? () : @{ $profile->{"$kind-mount"} // [] };
  %unreadable = map { my @stats = stat $_->[0]; @stats ? ("@stats[0, 1]" => 1) : () } @{ $profile->{unreadable} // [] }
    if $kind eq 'fenced';
  $own_root   = Sys::path_descriptor("/proc/$pid/root");
  $own_mounts = Trap::namespace_of($pid, 'mnt');
}

# The path in these arguments, made absolute. `$folder_at` is undefined for a call that starts at the working folder.
sub path_in {
  my ($call, $folder_at, $path_at) = @_;
  my $path = defined $path_at ? Trap::string($call, $call->{arguments}[$path_at]) : '';
  return $path if $path =~ m{\A/(?!/|proc/|dev/)};
  return absolute($call, defined $folder_at ? Trap::integer($call, $folder_at) : Sys::AT_FDCWD, $path);
}

sub absolute {
  my ($call, $folder, $path) = @_;
  # These links would otherwise be followed as this process's own, or not at all.
  if ($path =~ m{\A/+(?:proc/+(?:self|thread-self|(\d+))/+(cwd|root|fd/\d+)|dev/+(fd/\d+))/+(.+)}s) {
    my ($rest, $start) = ($4, readlink '/proc/' . ($1 // $call->{thread}) . '/' . ($2 // $3));
    return absolute($call, $folder, $start =~ s{/\z}{}r . "/$rest") if ($start // '') =~ m{\A/} && $start !~ m{\A/proc/};
  }
  return $path if $path =~ m{\A/};
  my $start = readlink "/proc/$call->{thread}/" . ($folder == Sys::AT_FDCWD ? 'cwd' : "fd/$folder");
  die "unreadable\n" if !defined $start && $! == Sys::ENAMETOOLONG;
  return ($start // '') !~ m{\A/} ? undef : length $path ? "$start/$path" : $start;
}

# The real path, and what stands there: none, file, folder, link or other. Nothing if the call is bound to fail.
sub resolve {
  my ($call, $path, $follows) = @_;
  for (1 .. 40) {
    return if !defined $path || $path =~ $OWN_DESCRIPTOR;
    my ($above, $name) = $path =~ s{(?<=.)/+\z}{}sr =~ m{\A(.*/)([^/]*)\z}s;
    ($above, $name) = ("$above$name", '') if $name eq '.' || $name eq '..';
    my $root   = Sys::path_descriptor("/proc/$call->{thread}/root");
    my $folder = Sys::call('openat2', $root, $above, pack('Q3', Sys::O_PATH, 0, 0x10), 24);
    my $error  = 0 + $!;
    Sys::call('close', $root);
    if ($folder < 0) {
      next if $error == Sys::EAGAIN;
      die "unreadable\n" if $root < 0 || $error == Sys::ENAMETOOLONG;
      return;
    }
    my $real   = readlink("/proc/self/fd/$folder") =~ s{/\z}{}r;
    my $kind   = !lstat("/proc/self/fd/$folder/$name") ? 'none' : -f _ ? 'file' : -d _ ? 'folder' : -l _ ? 'link' : 'other';
    my $target = $follows && $kind eq 'link' && readlink "/proc/self/fd/$folder/$name";
    Sys::call('close', $folder);
    return (length $name ? "$real/$name" : $real || '/', $kind) if !$target;
    $path = $target =~ m{\A/} ? $target : "$real/$target";
  }
  die "unreadable\n";
}

# A sandbox inside this one builds its own tree, at paths that the machine does not have.
sub is_private {
  my ($call, $path) = @_;
  return 0 if Trap::namespace_of($call->{thread}, 'mnt') eq $own_mounts;
  my $folder = $path =~ s{[^/]*\z}{}r;
  return join(' ', (stat $folder)[0, 1]) ne join ' ', (stat "/proc/$call->{thread}/root$folder")[0, 1];
}

# Runs `$then` if each [operation, path, kind] is allowed, and otherwise fails the call.
sub check {
  my ($call, $then, @steps) = @_;
  while (my $step = shift @steps) {
    my ($operation, $path, $kind) = @$step;
    my $folder = $path =~ s{/[^/]*\z}{}r;
    next if $operation ne 'read' && (Sys::innermost(\%zones, $path))[0] eq 'free';
    next if $operation ne 'read' && $kind !~ /folder/ && $free_folders{$folder} && !$zones{$path};
    next if is_private($call, $path);
    my $answered = sub {
      my ($answer) = @_;
      # Programs copy a file that they cannot link.
      return Trap::finish($call, $operation eq 'link' ? Sys::EXDEV : Sys::EACCES) if $answer eq 'no';
      $zones{$path}          = 'free' if $answer eq 'tree';
      $free_folders{$folder} = 1      if $answer eq 'folder';
      check($call, $then, @steps);
    };
    return Channel::ask($answered, 'file', $operation, $path, $kind, Launches::of($call));
  }
  $then->($call);
}

# Most calls name a plain path in a free zone, which one look settles.
my $WITHOUT_LINKS = pack 'Q3', Sys::O_PATH, 0, 0x10 | 0x04;

sub is_free {
  my ($path) = @_;
  return 0 if !defined $path || index($path, '/..') >= 0 || index($path, '//') >= 0 || index($path, '/./') >= 0;
  return 0 if (Sys::innermost(\%zones, $path))[0] ne 'free';
  my $found = syscall $Sys::NUMBER{openat2}, $own_root, $path, $WITHOUT_LINKS, 24;
  return $! == Sys::ENOENT if $found < 0;
  syscall $Sys::NUMBER{close}, $found;
  return 1;
}

sub opens {
  my ($call, $folder_at, $path_at, $flags) = @_;
  my $named = path_in($call, $folder_at, $path_at);
  my @stats = %unreadable && defined $named ? stat $named : ();
  my $is_secret = @stats && $unreadable{"@stats[0, 1]"} && !($flags & 0x200000);
  return Trap::proceed($call) if !$is_secret && !($flags & ($CREATES | $WRITES));
  return Trap::proceed($call) if !$is_secret && is_free($named);
  my ($path, $kind) = resolve($call, $named, 1) or return Trap::proceed($call);
  my @steps = $is_secret ? ['read', $path, $kind] : ();
  if    ($kind eq 'none')  { push @steps, ['create', $path, 'file'] if $flags & $CREATES }
  elsif ($kind eq 'other') { push @steps, ['modify', $path, $kind]  if $path =~ m{\A/dev/} && $path !~ $HARMLESS_DEVICE }
  elsif ($kind eq 'file')  { push @steps, ['modify', $path, ($flags & ($APPENDS | $TRUNCATES)) == $APPENDS ? 'appended file' : $kind] if $flags & $WRITES }
  check($call, \&Trap::proceed, @steps);
}

1;
