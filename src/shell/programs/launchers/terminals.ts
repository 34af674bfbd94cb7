import type { Call, ProgramTable } from '../../call';
import { Options } from '../../options';
import { needsReview } from '../files/define';
import { launcher } from './wrappers';

function runsUnseen(call: Call): void {
  needsReview(
    call,
    `${call.name} would act in a terminal session that lives on outside this command, where nothing is measured.`,
    'Run the command directly, in the background if it is slow.',
  );
}

const TMUX_LOOKS = /^(ls|ls[wpc]|list-\w+|has(-session)?|capture-pane|capturep|show(-\w+)?|info)$/;
const TMUX_STARTS =
  /^(new(-session|-window|w)?|split-window|splitw|respawn-?\w+|run(-shell)?|(display-)?popup)$/;

function tmuxCommand(call: Call, [verb = 'new', ...args]: string[]): void {
  // A format such as `#(date)` runs a command.
  if (TMUX_LOOKS.test(verb) && !args.some((arg) => arg.includes('#('))) return;
  runsUnseen(call);
  const { operands } = new Options(args, {
    options: 't= s= n= c= e= F= x= y= N=',
    lenient: true,
    stopsAtOperand: true,
  });
  if (/^send(-keys)?$/.test(verb))
    call.shell(operands.map((key) => (/^(Enter|C-m)$/.test(key) ? '\n' : key)).join(''));
  else if (TMUX_STARTS.test(verb) && operands.length > 1) call.run(operands);
  else if (TMUX_STARTS.test(verb)) call.shell(operands[0] ?? '');
}

const tmux = launcher('2 C D l N u v V c= f= L= S= T=', (call, options) => {
  if (options.has('V')) return;
  for (const path of options.values('f')) call.opaque(`tmux runs the commands in ${path}`);
  if (options.has('c')) return call.shell(options.value('c') ?? '');
  const commands: string[][] = [[]];
  for (const word of options.operands) {
    if (word !== ';') commands.at(-1)?.push(word.replace(/;$/, ''));
    if (word.endsWith(';')) commands.push([]);
  }
  for (const command of commands) tmuxCommand(call, command);
});

function screen(call: Call): void {
  if (/^(-ls|-list|-v|--version|--help)$/.test(call.args[0] ?? '')) return;
  runsUnseen(call);
  const options = new Options(call.args, {
    options: 'S= c= e= h= p= s= t= T= X r x',
    lenient: true,
    stopsAtOperand: true,
  });
  const [first, text = ''] = options.operands;
  if (options.has('X') && first === 'stuff') call.shell(text.replace(/\\[nr]|\^M/g, '\n'));
  else if (first !== undefined && !options.has('X', 'r', 'x')) call.run(options.operands);
}

export const TERMINALS: ProgramTable = { tmux, screen };
