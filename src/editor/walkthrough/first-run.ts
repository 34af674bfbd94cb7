import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { codeOf } from '../../platform/errors';

export async function openWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`);
}

/** VS Code opens a walkthrough only in the window that installs it, so one installed from a terminal would never show. */
export async function openOnFirstRun(context: vscode.ExtensionContext): Promise<void> {
  if (!vscode.workspace.getConfiguration('workbench.welcomePage').get('walkthroughs.openOnInstall', true))
    return;
  const folder = context.globalStorageUri.fsPath;
  await mkdir(folder, { recursive: true });
  try {
    // Of several windows that open together, only one can create it.
    await writeFile(join(folder, 'walkthrough-opened-v1'), '', { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return;
    throw error;
  }
  await openWalkthrough(context);
}
