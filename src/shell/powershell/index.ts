import { CMD } from './cmd';
import { inFolder } from './paths';
import { POWERSHELL } from './powershell';
import { splitLine } from './split';
import type { Output, WindowsShell } from './stage';

const COMMANDS = { powershell: POWERSHELL, cmd: CMD };
const MAX_LENGTH = 8191;
const MAX_FOLDERS = 8;

/** The paths whose content a plain read-only PowerShell or cmd line reads; undefined for any other line. */
export function readsOfWindowsLine(command: string, shell: WindowsShell): string[] | undefined {
  const pipelines = command.length > MAX_LENGTH ? undefined : splitLine(command.trim(), shell);
  if (!pipelines) return undefined;
  const reads = new Set<string>();
  // A `cd` may fail, so a later path counts in every folder that the shell could be in.
  const folders = [''];
  for (const pipeline of pipelines) {
    let input: Output | undefined;
    for (const [name, ...args] of pipeline) {
      const stage = name && !name.quoted && COMMANDS[shell].get(name.text.toLowerCase())?.(args, input);
      if (!stage) return undefined;
      const { enters, output } = stage;
      for (const path of stage.reads ?? []) for (const folder of folders) reads.add(inFolder(folder, path));
      if (enters !== undefined) folders.push(...folders.map((folder) => inFolder(folder, enters)));
      if (folders.length > MAX_FOLDERS) return undefined;
      input = output;
    }
  }
  return [...reads];
}
