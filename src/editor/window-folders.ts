import * as vscode from 'vscode';
import { messageOf, UserError } from '../platform/errors';
import { resolvePath } from '../platform/resolve-path';
import { checkedRoot, defaultStateHome, workspaceAt } from '../platform/workspace';
import type { LinkTarget } from './guard-link';

/** The window's folders that can be guarded, and why each other one cannot. */
export function windowFolders(): { roots: string[]; refusals: string[] } {
  const roots: string[] = [];
  const refusals: string[] = [];
  // This runs where the files are, so a remote folder has the scheme "file" too.
  for (const { uri, name } of vscode.workspace.workspaceFolders ?? []) {
    try {
      if (uri.scheme !== 'file')
        throw new UserError(`Firebreak cannot guard ${name}: it is a virtual folder, not one on disk.`);
      checkedRoot(uri.fsPath, resolvePath(defaultStateHome()));
      roots.push(uri.fsPath);
    } catch (error) {
      refusals.push(messageOf(error));
    }
  }
  return { roots, refusals };
}

export function locateWorkspace(): LinkTarget {
  const { roots, refusals } = windowFolders();
  if (roots[0]) return { workspace: workspaceAt(roots[0]), roots };
  throw new UserError(
    refusals[0] ?? 'No folder is open, so Firebreak has no workspace to guard. Open a project folder.',
  );
}
