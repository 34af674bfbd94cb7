import * as vscode from 'vscode';
import { below, isInside } from '../../core/paths';
import { resolvePath } from '../../platform/resolve-path';

/** The guard resolves links; the editor knows a file by the folder as it was opened. */
export function uriOf(path: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const root = pathOf(uri);
    if (root && isInside(path, root)) return vscode.Uri.joinPath(uri, below(path, root));
  }
  return vscode.Uri.file(path);
}

/** Undefined for what is not on disk, and for a path that cannot be followed. */
export function pathOf(uri: vscode.Uri): string | undefined {
  try {
    return uri.scheme === 'file' ? resolvePath(uri.fsPath) : undefined;
  } catch {
    return undefined;
  }
}
