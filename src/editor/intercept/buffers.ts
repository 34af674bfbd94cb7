import * as vscode from 'vscode';
import type { Change } from '../../core/proposal';
import { resolvePath } from '../../platform/resolve-path';
import type { Params } from '../../platform/rpc';
import type { EditorApi } from '../../protocol/guard-api';
import type { Authorship } from '../person/authorship';
import { diskPath, wholeRange } from '../person/documents';

/** The guard resolves symlinks, and the editor may have the same file open under another name. */
async function documentAt(path: string): Promise<vscode.TextDocument | undefined> {
  const open = vscode.workspace.textDocuments.filter((document) => {
    const own = diskPath(document.uri);
    return own && (own === path || resolvePath(own) === path);
  });
  return (
    open.find((document) => document.isDirty) ??
    open[0] ??
    vscode.workspace.openTextDocument(vscode.Uri.file(path)).then(undefined, () => undefined)
  );
}

export const readBuffer = async (path: string): Promise<string | null> =>
  (await documentAt(path))?.getText() ?? null;

/** Applies an edit that was approved after its agent had moved on. */
export async function writeBuffers(
  authorship: Authorship,
  { agent, buffers }: Params<EditorApi, 'writeBuffers'>,
): Promise<boolean> {
  const documents = await Promise.all(buffers.map(({ path }) => documentAt(path)));
  const texts = new Map<vscode.TextDocument, string>();
  for (const [index, { base, text }] of buffers.entries()) {
    const document = documents[index];
    if (!document || (texts.get(document) ?? document.getText()) !== base) return false;
    texts.set(document, text);
  }
  const edit = new vscode.WorkspaceEdit();
  const changes: Change[] = [];
  for (const [document, text] of texts) {
    edit.replace(document.uri, wholeRange(document), text);
    changes.push({ op: 'buffer', path: diskPath(document.uri) ?? '', base: document.getText(), text });
  }
  return authorship.during(agent, changes, async () => {
    if (!(await vscode.workspace.applyEdit(edit))) return false;
    for (const document of texts.keys()) if (!authorship.holdsTyping(document)) await document.save();
    return true;
  });
}
