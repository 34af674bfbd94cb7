// Programs that list, count or describe, and print no file's content.
import type { Call, Program, ProgramTable } from '../../call';
import { applyOptions, readFiles, type Usage } from './reader';

const harmless: Program = () => {};

const lister =
  (usage: Usage): Program =>
  (call) =>
    void applyOptions(call, usage);

const changesMachine = (call: Call, what: string) =>
  call.hazard(
    'needs-review',
    `${call.name} would change this machine's ${what}.`,
    'Leave it as it is, or ask the user.',
  );

function date(call: Call): void {
  const options = applyOptions(call, {
    options: `d|date= debug f|file= I|iso-8601=? resolution R|rfc-email|rfc-2822 rfc-3339= r|reference= s|set=
      u|utc|universal j n v=`,
    reads: 'f',
  });
  // An operand that is not a format is a new time, unless BSD's -j is given.
  const setsByOperand = options.operands.some((operand) => /^[\d.]+$/.test(operand));
  if (options.has('s') || (setsByOperand && !options.has('j', 'd', 'r'))) changesMachine(call, 'clock');
}

function hostname(call: Call): void {
  const options = call.options({
    options: `a|alias A|all-fqdns b|boot d|domain f|fqdn|long F|file= i|ip-address I|all-ip-addresses s|short
      y|yp|nis h V`,
  });
  readFiles(call, options.values('F'));
  if (options.operands.length > 0 || options.has('F', 'b')) changesMachine(call, 'name');
}

function tree(call: Call): void {
  // Each letter of a cluster takes its value from the next word, so getopt's reading would be wrong.
  for (const [index, arg] of call.args.entries()) {
    const next = call.args[index + 1];
    if (/^-[^-LPIHT]*o[^LPIHT]*$/.test(arg) && next) call.write(next);
    else if (/^-(?!-).*[oR]|^--(from|info|hintro|houtro|gitfile)/.test(arg))
      call.opaque(`tree ${arg} uses other files`);
  }
  if (call.args.includes('--fromfile'))
    readFiles(call, call.options({ options: '', lenient: true }).operands);
}

export const INFORMATION: ProgramTable = {
  'ls dir vdir stat df which whereis whatis apropos namei pathchk lsattr getfacl findmnt lsblk': harmless,
  'ps pgrep pidof pstree lsof free vmstat uptime w who users whoami id groups logname tty': harmless,
  'uname arch nproc lscpu hostid getconf locale printenv lsb_release sw_vers netstat': harmless,
  'sleep tput clear expr factor numfmt cal ncal yes uuidgen col colrm': harmless,
  du: lister({
    options: 'files0-from= X|exclude-from= exclude= B|block-size= d|max-depth= t|threshold=',
    lenient: true,
    reads: 'files0-from X',
  }),
  bc: (call) =>
    readFiles(call, call.options({ options: 'l|mathlib q|quiet s|standard w|warn i h v' }).operands),
  date,
  hostname,
  tree,
};
