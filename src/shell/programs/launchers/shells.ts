import type { Call, ProgramTable } from '../../call';
import { wordSet } from '../files/define';
import { isStandardInput, runsFile, runsInput } from './code';

/** These change neither how words expand nor what else is loaded. */
const PLAIN_SETTINGS = wordSet(`c s l e u x v n h r errexit nounset xtrace verbose pipefail noexec
  --login --norc --noprofile --posix --verbose --restricted --noediting --no-rcs`);

interface Invocation {
  /** Letters, `-o` names and long options; those switched off begin with `+`. */
  settings: string[];
  startUpFiles: string[];
  operands: string[];
}

function invocationOf(args: readonly string[]): Invocation {
  const operands = [...args];
  const invocation: Invocation = { settings: [], startUpFiles: [], operands };
  while (/^[-+]/.test(operands[0] ?? '')) {
    const arg = operands.shift() ?? '';
    if (arg === '-' || arg === '--') break;
    if (/^--(rcfile|init-file)$/.test(arg)) invocation.startUpFiles.push(operands.shift() ?? '');
    else if (arg.startsWith('--')) invocation.settings.push(arg);
    else
      for (const letter of arg.slice(1)) {
        const setting = /[oO]/.test(letter) ? (operands.shift() ?? '') : letter;
        invocation.settings.push(arg.startsWith('+') && letter !== 'c' ? `+${setting}` : setting);
      }
  }
  return invocation;
}

function posixShell(call: Call): void {
  const { settings, startUpFiles, operands } = invocationOf(call.args);
  const has = (...names: string[]) => names.some((name) => settings.includes(name));
  if (/^--(help|version)$/.test(call.args[0] ?? '')) return;
  for (const path of startUpFiles) runsFile(call, path);
  const unusual = settings.find((setting) => !PLAIN_SETTINGS.has(setting));
  if (unusual !== undefined) call.opaque(`the ${call.name} option ${unusual} changes how commands are read`);

  const [first, ...rest] = operands;
  const file = has('c', 's') || first === undefined || isStandardInput(first) ? undefined : first;
  if (has('n', 'noexec') && unusual === undefined) {
    if (file !== undefined) call.read(file);
  } else if (has('c')) call.shell(first ?? '', { args: rest.length > 0 ? rest : [call.name] });
  else if (file !== undefined) runsFile(call, file);
  else if (call.input.text === undefined || call.input.from === 'network') runsInput(call);
  else
    call.shell(call.input.text, {
      args: [call.name, ...(has('s') ? operands : rest)],
      input: { from: 'local' },
    });
}

/** Shells with another syntax, whose code is never read as Bash. */
function foreignShell(call: Call): void {
  if (call.args.length === 1 && /^--?(help|version)$/i.test(call.args[0] ?? '')) return;
  const file = call.args.find((arg) => /^\S+\.(ps1|fish|nu|csh|bat|cmd)$/i.test(arg));
  if (file !== undefined) runsFile(call, file);
  else if (call.args.every((arg) => /^-[\w-]*$/.test(arg))) runsInput(call);
  else call.opaque(`${call.name} has a syntax of its own`);
}

export const SHELLS: ProgramTable = {
  'sh bash rbash zsh dash ash hush ksh ksh93 mksh lksh oksh pdksh yash posh': posixShell,
  'fish csh tcsh nu elvish xonsh pwsh pwsh.exe powershell powershell.exe cmd cmd.exe': foreignShell,
};
