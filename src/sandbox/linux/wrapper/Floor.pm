# What the kernel enforces by itself: a read-only machine with a few writable places, by mounts or by Landlock.
package Floor;
use strict;
use Sys;

my ($NEW_MOUNTS, $NEW_USER) = (0x20000, 0x10000000);
my $RECURSIVE = 0x8000;

# Root keeps the capabilities that ordinary builds use: file ownership and modes, changing user, low ports.
my %KEPT_CAPABILITIES = map { $_ => 1 } 0, 1, 3, 4, 5, 6, 7, 8, 10, 14, 18, 23, 29, 31;

# `$level` is staged, fenced or landlock.
sub enter {
  my ($level, $profile) = @_;
  if ($level eq 'landlock') { landlock($profile) }
  else                      { mounts($level, $profile) }
  Sys::call('prctl', 24, $_, 0, 0, 0) for grep { !$KEPT_CAPABILITIES{$_} } 0 .. 63;
  Sys::must('privileges could not be dropped', 'prctl', 38, 1, 0, 0, 0);
}

sub join_namespace {
  my ($path, $kind) = @_;
  open my $namespace, '<', $path or return 0;
  return Sys::call('setns', fileno $namespace, $kind) == 0;
}

# Commands share one user namespace where they can. Otherwise `lsof` in one could not see another's server.
sub namespaces {
  my ($shared) = @_;
  return if Sys::call('unshare', $NEW_MOUNTS) == 0;
  if (!($shared && join_namespace($shared, $NEW_USER))) {
    my ($uid, $gid) = ($>, 0 + $));
    Sys::must('user namespaces are refused', 'unshare', $NEW_USER);
    for (['setgroups', 'deny'], ['uid_map', "$uid $uid 1"], ['gid_map', "$gid $gid 1"]) {
      my $file;
      open($file, '>', "/proc/self/$_->[0]") && syswrite $file, $_->[1] or die "user namespaces are refused: $!\n";
    }
  }
  Sys::must('user namespaces are refused', 'unshare', $NEW_MOUNTS);
}

sub copy_of { Sys::must("$_[0] could not be mounted", 'open_tree', Sys::AT_FDCWD, "$_[0]", 1 | 0x80000 | $RECURSIVE) }

sub read_only {
  my ($tree, $path) = @_;
  Sys::must('a mount could not be made read-only',
    'mount_setattr', $tree, $path, $RECURSIVE | 0x1000, pack('Q4', 1, 0, 0, 0), 32);
  return $tree;
}

sub overlay {
  my ($path, $folder) = @_;
  # Mount options cannot hold every character that a path can.
  my @names = map { '/proc/self/fd/' . Sys::path_descriptor($_) } $path, "$folder/upper", "$folder/work";
  my $options = sprintf 'userxattr,volatile,lowerdir=%s,upperdir=%s,workdir=%s', @names;
  Sys::must("an overlay of $path could not be mounted", 'mount', 'overlay', "$folder/merged", 'overlay', 0, $options);
  return copy_of("$folder/merged");
}

# The mounts of a level, as [path, kind, source], parents first.
sub mounts_for {
  my ($level, $profile) = @_;
  return sort { length $a->[0] <=> length $b->[0] } @{ $profile->{"$level-mount"} // [] };
}

sub mounts {
  my ($level, $profile) = @_;
  namespaces($profile->{namespace}[0][0]);
  Sys::must('mounting is refused', 'mount', 0, '/', 0, 0x4000 | 0x40000, 0);
  my @trees = map {
    my ($path, $kind, $source) = @$_;
    my $tree = $kind eq 'overlay' ? overlay($path, $source) : copy_of($source);
    [$path, $kind eq 'read-only' ? read_only($tree, '') : $tree];
  } mounts_for($level, $profile);
  read_only(Sys::AT_FDCWD, '/');
  for (@trees) {
    Sys::must("$_->[0] could not be mounted", 'move_mount', $_->[1], '', Sys::AT_FDCWD, "$_->[0]", 4);
  }
}

# An overlay keeps the names that it has looked up. Mounting it again drops them, so that it sees newer files.
sub refresh {
  my ($pid, $profile) = @_;
  join_namespace("/proc/$pid/ns/user", $NEW_USER);
  join_namespace("/proc/$pid/ns/mnt", $NEW_MOUNTS) or return;
  Sys::call('mount', 0, "$_->[0]", 0, 0x20, 0) for grep { $_->[1] eq 'overlay' } mounts_for('staged', $profile);
}

sub landlock {
  my ($profile) = @_;
  my $version = Sys::call('landlock_create_ruleset', 0, 0, 1);
  # The first version forbids every rename between folders.
  $version >= 2 or die "Landlock needs Linux 5.19 or later, with the module switched on\n";
  my $on_files = 1 << 1 | ($version >= 3 ? 1 << 14 : 0);
  my $on_all   = $on_files | 0x3ff0;
  my $rules    = Sys::must('Landlock is refused', 'landlock_create_ruleset', pack('Q', $on_all), 8, 0);
  for my $path ('/dev', map { $_->[0] } grep { $_->[1] eq 'direct' } mounts_for('fenced', $profile)) {
    my $rule = pack 'Q l', -d $path && $path ne '/dev' ? $on_all : $on_files, Sys::path_descriptor($path);
    Sys::must("Landlock refused $path", 'landlock_add_rule', $rules, 1, $rule, 0);
  }
  Sys::must('privileges could not be dropped', 'prctl', 38, 1, 0, 0, 0);
  Sys::must('Landlock is refused', 'landlock_restrict_self', $rules, 0);
}

1;
