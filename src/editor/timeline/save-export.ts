import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { exportRun } from '../../client/receipts';
import type { Notice } from '../../protocol/panel/panel-messages';
import type { ExportFormat } from '../../protocol/timeline-api';
import type { GuardLink } from '../guard-link';

const FILE_TYPES = { json: { name: 'JSON', suffix: 'json' }, markdown: { name: 'Markdown', suffix: 'md' } };

/** Asks where to save a run's export. `own` guards this window, and is told that the write is the person's. */
export async function saveExport(
  link: GuardLink,
  own: GuardLink | undefined,
  id: string,
  format: ExportFormat,
): Promise<Notice | undefined> {
  const { run, text } = await exportRun(link, id, format);
  const { name, suffix } = FILE_TYPES[format];
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const target = await vscode.window.showSaveDialog({
    title: `Export as ${name}`,
    defaultUri: vscode.Uri.joinPath(folder, `firebreak-${run.id}.${suffix}`),
    filters: { [name]: [suffix] },
  });
  if (!target) return undefined;
  const guard = own?.state.kind === 'up' && target.scheme === 'file' ? own : undefined;
  const activity = randomUUID();
  await guard?.call('beginActivity', { id: activity, activity: { kind: 'files', paths: [target.fsPath] } });
  try {
    await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  } finally {
    await guard?.call('endActivity', { id: activity });
  }
  return { tone: 'info', title: 'Exported', text: `Saved as ${vscode.workspace.asRelativePath(target)}.` };
}
