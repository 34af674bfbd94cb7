import * as vscode from 'vscode';
import { UserError } from '../platform/errors';
import { workspaceAt } from '../platform/workspace';
import type { LinkTarget } from './guard-link';

export function locateWorkspace(): LinkTarget {
  const roots = (vscode.workspace.workspaceFolders ?? [])
    .filter((folder) => folder.uri.scheme === 'file')
    .map((folder) => folder.uri.fsPath);
  if (!roots[0])
    throw new UserError('No folder is open, so Firebreak has no workspace to guard. Open a project folder.');
  return { workspace: workspaceAt(roots[0]), roots };
}

export function activate(): void {}
