import { existsSync, readFileSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { innermost } from '../../core/paths';
import { isExecutable } from '../../platform/access';
import { SandboxUnavailable } from '../backend';
import type { Tools } from './protocol';

const PACKAGES = {
  bwrap: 'bubblewrap',
  strace: 'strace',
  ip: 'iproute2',
  mount: 'mount',
  umount: 'mount',
  unshare: 'util-linux',
};
const SYSTEM_FOLDERS = ['/usr/bin', '/usr/sbin', '/bin', '/sbin', '/usr/local/bin'];

/** A program in the workspace is never used: it would run outside the sandbox. */
export function findProgram(name: string, roots: readonly string[]): string | undefined {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !innermost(folder, roots));
  return [...SYSTEM_FOLDERS, ...onPath].map((folder) => join(folder, name)).find(isExecutable);
}

export function findTools(roots: readonly string[]): Tools {
  const find = (name: string) => findProgram(name, roots);
  const tools = Object.fromEntries(Object.keys(PACKAGES).map((name) => [name, find(name)]));
  const missing = [
    ...new Set(Object.entries(PACKAGES).flatMap(([name, source]) => (tools[name] ? [] : [source]))),
  ];
  if (missing.length > 0) {
    throw new SandboxUnavailable(
      `${missing.join(', ')} ${missing.length > 1 ? 'are' : 'is'} not installed`,
      `Install it; on Debian or Ubuntu: sudo apt-get install ${missing.join(' ')}`,
    );
  }
  return { ...tools, nft: find('nft') } as Tools;
}

const setting = (name: string) =>
  existsSync(`/proc/sys/${name}`) ? readFileSync(`/proc/sys/${name}`, 'utf8').trim() : undefined;

/** Explains why trying to start a fork failed with this message. */
export function diagnose(message: string, read = setting): SandboxUnavailable {
  const said = message.trim().split('\n')[0] || 'it ended without a message';
  if (/ptrace|strace/i.test(said)) {
    return new SandboxUnavailable(
      `commands cannot be traced here (${said})`,
      'Allow ptrace (kernel.yama.ptrace_scope of 1 or less, or SYS_PTRACE in a container), with strace 5.9 or later.',
    );
  }
  if (read('kernel/apparmor_restrict_unprivileged_userns') === '1') {
    return new SandboxUnavailable(
      `AppArmor restricts user namespaces on this system (${said})`,
      'Have an administrator grant userns to VS Code in an AppArmor profile, or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0',
    );
  }
  if (read('user/max_user_namespaces') === '0' || read('kernel/unprivileged_userns_clone') === '0') {
    return new SandboxUnavailable(
      `user namespaces are switched off (${said})`,
      'Have an administrator enable them: sysctl user.max_user_namespaces and kernel.unprivileged_userns_clone.',
    );
  }
  if (/overlay/i.test(said))
    return new SandboxUnavailable(
      said,
      'The fork needs Linux 5.11 or later, and a file system that overlayfs can read.',
    );
  return new SandboxUnavailable(
    `the sandbox could not start (${said})`,
    'In a container, allow user namespaces and a fresh /proc, as with --security-opt seccomp=unconfined --security-opt systempaths=unconfined.',
  );
}
