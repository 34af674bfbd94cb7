import { resolve } from 'node:path';
import * as vscode from 'vscode';

/** Schemes through which an extension reaches this machine's disk. */
const DISK_SCHEMES = ['file', 'vscode-remote', 'vscode-userdata'];

/** The file that a URI names, if it names one. */
export function diskPath(uri: vscode.Uri): string | undefined {
  if (!DISK_SCHEMES.includes(uri.scheme.toLowerCase())) return undefined;
  return resolve(uri.scheme === 'file' ? uri.fsPath : vscode.Uri.file(uri.path).fsPath);
}

export const diskPaths = (uris: readonly vscode.Uri[]): string[] =>
  uris.flatMap((uri) => diskPath(uri) ?? []);

export const eolOf = (document: vscode.TextDocument): string =>
  document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n';

export const wholeRange = (document: vscode.TextDocument): vscode.Range =>
  new vscode.Range(new vscode.Position(0, 0), document.lineAt(document.lineCount - 1).range.end);
