import { basename } from 'node:path';
import type { Call, ProgramTable } from '../../call';
import type { Options } from '../../options';
import { addressOf, reach, remotePath } from './addresses';
import { needsReview } from './hazards';

const SSH =
  'V|version 4 6 A a C f G g K k M N n q s T t v X x Y y B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w=';
const SCP = '3 4 6 A B C O p q R r s T v c= D= F= i= J= l= o= P= S= X=';
const SFTP = '4 6 A a C f N p q r v B= b= c= D= F= i= J= l= o= P= R= S= s= X=';

/** Settings that launch a local program or name another host. A key given by -i is used, and never sent. */
function reportSettings(call: Call, options: Options): void {
  for (const setting of options.values('o')) {
    const [, name = '', value = ''] = /^\s*(\w+)[\s=]+(.*)$/s.exec(setting) ?? [];
    if (/^(proxy|local|knownhosts)command$/i.test(name) && value !== 'none') call.shell(value);
    if (/^(hostname|proxyjump)$/i.test(name)) reach(call, value, { sends: true });
  }
  for (const jump of options.values('J')) reach(call, jump, { sends: true });
  if (options.has('F')) call.opaque(`${call.name} takes settings that can launch programs`);
}

function ssh(call: Call): void {
  const grammar = { options: SSH, stopsAtOperand: true };
  const leading = call.options(grammar);
  const [host, ...rest] = leading.operands;
  if (leading.onlyExplains || leading.has('Q') || host === undefined) return;
  // ssh reads options again after the destination.
  for (const options of [leading, call.options(grammar, rest)]) {
    reportSettings(call, options);
    for (const path of options.values('E')) call.write(path, { append: true });
  }
  if (leading.has('G')) call.opaque("ssh -G can run the commands in ssh's settings");
  else reach(call, host, { sends: true });
}

function scp(call: Call): void {
  const options = call.options({ options: SCP });
  const target = options.operands.at(-1);
  if (options.onlyExplains || target === undefined) return;
  reportSettings(call, options);
  if (options.has('S', 'D')) call.opaque('scp launches the program that it is given');
  const destination = remotePath(target);
  if (destination) call.contact(destination.host, { sends: true });
  for (const source of options.operands.slice(0, -1)) {
    const origin = remotePath(source);
    const into = call.kindOf(target) === 'dir' ? `${target}/${basename(origin?.path ?? source)}` : target;
    if (origin) call.contact(origin.host, { sends: true });
    if (!origin && destination) call.read(source, { recursive: options.has('r') });
    else if (!origin) call.copy(source, into);
    else if (!destination) call.write(into);
  }
}

function sftp(call: Call): void {
  const options = call.options({ options: SFTP });
  const [target] = options.operands;
  if (options.onlyExplains || (target === undefined && !options.has('D'))) return;
  reportSettings(call, options);
  const batch = options.value('b') ?? '-';
  const script = (batch === '-' ? call.input.text : call.textOf(batch)) ?? '';
  for (const [, path = ''] of script.matchAll(/^[ \t@-]*(?:m|re)?put[ \t]+(?:-\w+[ \t]+)*"?([^\s"]+)/gm))
    call.read(path, { recursive: true });
  for (const [, command = ''] of script.matchAll(/^[ \t]*!(.+)/gm)) call.shell(command);
  call.contact((remotePath(target ?? '') ?? addressOf(target ?? '')).host, { sends: true });
}

export const SSH_CLIENTS: ProgramTable = {
  ssh,
  scp,
  sftp,
  'ssh-copy-id mosh autossh sshfs rsh rlogin': (call) => {
    if (!/^(-h|--help|--version)$/.test(call.args.join(' ')))
      needsReview(call, `${call.name} would act on another machine with the user's keys`);
  },
};
