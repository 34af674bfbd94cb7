import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { codeOf } from '../../platform/errors';

const REGISTERED_WITHIN_MS = 20_000;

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
  await untilRegistered(context);
  await openWalkthrough(context);
}

/**
 * Until VS Code has registered a walkthrough, it opens its own in its place. No API tells when that is, but
 * unticking a step, which on a first run has no tick, fails until then.
 */
async function untilRegistered({ extension }: vscode.ExtensionContext): Promise<void> {
  for (const deadline = Date.now() + REGISTERED_WITHIN_MS; Date.now() < deadline; await sleep(200)) {
    const untick = vscode.commands.executeCommand('welcome.markStepIncomplete', `${extension.id}#start#test`);
    if (
      await untick.then(
        () => true,
        () => false,
      )
    )
      return;
  }
}
