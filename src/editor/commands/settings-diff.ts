import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Change } from '../../agents/setup/changes';

/** Opens planned changes, read-only, in one diff view. */
export async function showChanges(title: string, changes: Change[]): Promise<{ close(): Promise<void> }> {
  // The editor caches by address, so each showing has a scheme of its own.
  const scheme = `firebreak-settings-${randomUUID()}`;
  const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: ({ query, fragment }) =>
      changes[Number(query)]?.[fragment as 'before' | 'after'] ?? '',
  });
  const rows = changes.map(({ file }, at) => {
    const uri = vscode.Uri.file(file);
    return [uri, ...['before', 'after'].map((fragment) => uri.with({ scheme, query: `${at}`, fragment }))];
  });
  if (rows.length > 0) await vscode.commands.executeCommand('vscode.changes', title, rows);
  return {
    async close() {
      const { tabGroups } = vscode.window;
      const tabs = tabGroups.all.flatMap((group) => group.tabs);
      await tabGroups.close(tabs.filter(({ label }) => label.startsWith(title)));
      provider.dispose();
    },
  };
}
