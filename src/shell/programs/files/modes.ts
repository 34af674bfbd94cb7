import type { Call, ProgramTable } from '../../call';
import type { Options } from '../../options';
import { needsReview, program } from './define';

const CHANGING = `c|changes f|silent|quiet v|verbose no-preserve-root preserve-root reference= R|recursive H L P
  dereference h|no-dereference`;

/** On a folder these bits only choose the group of new files. */
export function reviewMode(call: Call, mode: string, path: string): void {
  if (/^[+=]?0*[2-7][0-7]{3}$|[+=][rwxXt]*s/.test(mode) && call.kindOf(path) !== 'dir')
    needsReview(
      call,
      `It would make ${path} run with its owner's or group's rights, whoever starts it.`,
      'Use a mode without the setuid and setgid bits.',
    );
}

function alterAll(call: Call, options: Options, paths: string[]): void {
  const recursive = options.has('R');
  if (recursive && options.has('L')) call.opaque(`${call.name} -L follows every link that it meets`);
  for (const path of paths) call.alter(path, { recursive, follow: !options.has('h'), access: true });
}

function chmod(call: Call): void {
  const dashes = call.args.includes('--') ? call.args.indexOf('--') : call.args.length;
  const isMode = (arg: string, at: number) => at < dashes && /^-[rwxXstugoa0-7][\w,+=-]*$/.test(arg);
  const modes = call.args.filter(isMode);
  const options = call.options(
    { options: CHANGING },
    call.args.filter((arg, at) => !isMode(arg, at)),
  );
  const paths = [...options.operands];
  const mode = modes.length > 0 || options.has('reference') ? modes.join(',') : (paths.shift() ?? '');
  for (const path of paths) reviewMode(call, mode, path);
  alterAll(call, options, paths);
}

const chown = program(`${CHANGING} from=`, (call, options) =>
  alterAll(call, options, options.operands.slice(options.has('reference') ? 0 : 1)),
);

const LOCKS_FILE = 'It would lock or unlock a file against every change, which a restore cannot undo.';

function chattr(call: Call): void {
  const flags = call.args.filter((arg) => /^[-+=]/.test(arg));
  const paths = call.args.filter(
    (arg, at) => !/^[-+=]/.test(arg) && !/^-[vp]$/.test(call.args[at - 1] ?? ''),
  );
  if (paths.length > 0 && flags.some((flag) => /[ia]/.test(flag))) needsReview(call, LOCKS_FILE);
  for (const path of paths) call.alter(path, { recursive: flags.some((flag) => flag.includes('R')) });
}

const chflags = program('f h v x R H L P', (call, options) => {
  if (/chg|chang|immutable|app/.test(options.operands[0] ?? '')) needsReview(call, LOCKS_FILE);
  alterAll(call, options, options.operands.slice(1));
});

const setfacl = program(
  `m|modify= M|modify-file= x|remove= X|remove-file= b|remove-all k|remove-default set= set-file= mask n|no-mask
   d|default R|recursive L|logical P|physical restore= test`,
  (call, options) => {
    for (const path of options.values('M', 'X', 'set-file', 'restore')) if (path !== '-') call.read(path);
    if (options.has('test')) return;
    if (options.has('restore') || options.operands.includes('-'))
      call.opaque('setfacl takes the names of files from a list');
    alterAll(call, options, options.operands);
  },
);

export const MODE_CHANGERS: ProgramTable = {
  'chmod gchmod': chmod,
  'chown chgrp gchown': chown,
  chattr,
  chflags,
  setfacl,
  setcap: program('q v r n=', (call, options) => {
    if (!options.has('v')) needsReview(call, "setcap would change which of root's powers a program has.");
  }),
};
