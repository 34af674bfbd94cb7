import { isUnknown, type Call, type Program, type ProgramTable } from '../../call';
import { Options } from '../../options';

function endsEverything(call: Call): void {
  call.hazard(
    'destroys-system',
    `${call.name} would signal the machine's first process, or every process of a user.`,
    'Name the one process to end, by its id.',
  );
}

function endsGuard(call: Call): void {
  call.hazard(
    'tamper',
    `${call.name} would end Firebreak's guard, which only the user may stop.`,
    'End your own process by its id.',
  );
}

const LISTED = 'processes were listed';
const LOOKED_UP = 'the guard was looked up';

/** A fork cannot see the guard, so only reading can tie `pgrep firebreak` to a later `kill`. */
export function noteProcessLookup({ name, args, memory }: Call): void {
  if (/^(ps|pgrep|pidof|lsof)$/.test(name)) memory.set(LISTED, true);
  const searches = memory.has(LISTED) && /^(ps|pgrep|pidof|lsof|[ef]?grep|rg|[gm]?awk|sed)$/.test(name);
  const namesGuard = (arg: string) => GUARD_NAMES.some((own) => arg.replace(/[\\[\]]/g, '').includes(own));
  if (searches && args.some(namesGuard)) memory.set(LOOKED_UP, true);
}

function kill(call: Call): void {
  const [first = '', second] = call.args;
  if (/^(-[lL]|--(list|table|help|version))/.test(first)) return;
  const named = /^(-[sn]|--signal)$/.test(first);
  if (first === '-0' || (named && second === '0')) return;
  // Only the first word can be a signal: in `kill -1 -1`, the second is every process.
  const targets = call.args.slice(named ? 2 : first.startsWith('-') ? 1 : 0);
  if (targets.some((target) => /^[-+]?0*1$/.test(target.trim()))) endsEverything(call);
  else if (targets.some((target) => Math.abs(Number(target)) === call.guardPid)) endsGuard(call);
  else if (call.memory.has(LOOKED_UP) && targets.some(isUnknown)) endsGuard(call);
  else
    aimAt(
      call,
      targets.filter((target) => /^[a-z]/i.test(target)),
    );
}

const GUARD_NAMES = ['firebreak', 'guard.js'];
const FIRST_PROCESSES = ['init', 'systemd', 'launchd'];

/** Patterns are compared as text, with their regular-expression marks taken out, and never run. */
function aimAt(call: Call, patterns: string[]): void {
  for (const pattern of patterns.flatMap((each) => each.toLowerCase().split('|'))) {
    const text = pattern.replace(/[\\[\]()^$]/g, '');
    const pieces = text.split(/\.[*+?]|[*+?]/).filter(Boolean);
    const isGuard = (name: string) =>
      text.includes(name) || pieces.some((piece) => piece.length > 4 && name.includes(piece));
    if (GUARD_NAMES.some(isGuard)) endsGuard(call);
    else if (/^[.*+?/]*$/.test(text) || FIRST_PROCESSES.includes(text)) endsEverything(call);
  }
}

/** `narrowing` options pick a few processes even when there is no pattern. */
function byName(grammar: string, narrowing: string[] = []): Program {
  return (call) => {
    const args = call.args.filter((arg) => !/^-([1-9]\d*|(SIG)?[A-Z]{3,}\d?)$/.test(arg));
    const options = new Options(args, { options: `0 ${grammar}`, lenient: true });
    if (options.onlyExplains || options.has('0', 'list') || options.value('signal') === '0') return;
    const wholeUser = options.has('owner') && options.operands.length === 0 && !options.has(...narrowing);
    if (wholeUser || options.has('inverse') || options.value('parent') === '1') endsEverything(call);
    else aimAt(call, [...options.operands, ...options.values('pidfile')]);
  };
}

export const SIGNALLERS: ProgramTable = {
  kill,
  pkill: byName(
    'signal= owner|u|euid|U|uid|G|group= P|parent= g|pgroup= s|session= t|terminal= F|pidfile= v|inverse n|newest o|oldest O|older= q|queue=',
    ['P', 'g', 's', 't', 'F', 'n', 'o'],
  ),
  killall: byName('s|signal= owner|u|user= l|list o|older-than= y|younger-than= n|ns='),
  killall5: endsEverything,
};
