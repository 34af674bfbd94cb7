import type { Call, Program, ProgramTable } from '../../call';
import type { Options } from '../../options';
import { needsReview, program } from '../files/define';
import { runsLoginShell } from './code';
import { launcher, runWithAssignments } from './wrappers';

const sudo = launcher(
  `A|askpass b|background B|bell C|close-from= D|chdir= E preserve-env=? e|edit g|group= H|set-home h|host= i|login
   K|remove-timestamp k|reset-timestamp l|list N|no-update n|non-interactive P|preserve-groups p|prompt= R|chroot=
   r|role= S|stdin s|shell T|command-timeout= t|type= U|other-user= u|user= V v|validate`,
  (call, options) => {
    if (options.has('l', 'V')) return;
    if (options.has('e') || call.name === 'sudoedit') {
      call.opaque('sudo starts an editor');
      return options.operands.forEach((path) => call.write(path));
    }
    if (options.has('i', 's', 'R', 'A'))
      call.opaque('sudo runs the command through other programs or folders');
    if (options.operands.length > 0) runWithAssignments(call, options.operands, { cwd: options.value('D') });
    else if (options.has('i', 's')) runsLoginShell(call);
  },
);

const su = program(
  `c|command|session-command= u|user= s|shell= g|group= G|supp-group= l|login m|p|preserve-environment f|fast P|pty
   w|whitelist-environment=`,
  (call, options) => {
    if (options.has('u')) return runOrShell(call, options.operands);
    if (options.has('l') || options.operands[0] === '-')
      call.opaque(`${call.name} starts in another user's home`);
    const [, ...shellArgs] = options.operands.filter((operand) => operand !== '-');
    const command = options.value('c');
    call.run([options.value('s') ?? 'sh', ...(command === undefined ? [] : ['-c', command]), ...shellArgs]);
  },
);

function runOrShell(call: Call, command: string[]): void {
  if (command.length > 0) call.run(command);
  else runsLoginShell(call);
}

/** The command sees other files or has other rights, so its own effects are only a guide. */
function confined(grammar: string, commandOf = (options: Options) => options.operands): Program {
  return launcher(grammar, (call, options) => {
    call.opaque(`${call.name} changes what the command can see and do`);
    runOrShell(call, commandOf(options));
  });
}

/** The command runs beyond any fork and any checkpoint. */
function escaping(where: string, grammar: string): Program {
  return launcher(grammar, (call, options) => {
    needsReview(
      call,
      `${call.name} would run a command ${where}, where it cannot be measured.`,
      'Run the command directly.',
    );
    runOrShell(call, options.operands);
  });
}

const NAMESPACES =
  'm u i n p U C T mount=? uts=? ipc=? net=? pid=? user=? cgroup=? time=? S|setuid= G|setgid=';

export const PRIVILEGE: ProgramTable = {
  'sudo sudoedit': sudo,
  doas: launcher('a= C= L n s u=', (call, options) => {
    if (!options.has('C', 'L')) runOrShell(call, options.operands);
  }),
  'su runuser': su,
  pkexec: launcher('u|user= keep-cwd disable-internal-agent', (call, options) => {
    if (!options.has('keep-cwd')) call.opaque("pkexec starts in another user's home");
    runOrShell(call, options.operands);
  }),
  unshare: confined(
    `${NAMESPACES} f|fork r|map-root-user c|map-current-user map-auto map-user= map-group= kill-child=? mount-proc=?
     propagation= setgroups= keep-caps R|root= w|wd=`,
  ),
  chroot: confined('userspec= groups= skip-chdir u= g= G=', (options) => options.operands.slice(1)),
  setpriv: confined(
    `reuid= regid= ruid= rgid= euid= egid= groups= clear-groups keep-groups init-groups nnp|no-new-privs inh-caps=
     ambient-caps= bounding-set= securebits= pdeathsig= reset-env`,
  ),
  'gosu su-exec': confined('', (options) => options.operands.slice(1)),
  'firejail sandbox-exec': confined('f= n= p= D='),
  nsenter: escaping(
    "in another process's namespaces",
    `${NAMESPACES} a|all t|target= r|root=? w|wd=? F|no-fork`,
  ),
  'systemd-run run0': escaping(
    'as a service',
    'u|unit= p|property= E|setenv= M|machine= H|host= description= slice= uid= gid= nice= working-directory= on-active= on-calendar=',
  ),
};
