import * as vscode from 'vscode';
import type { GuardRequest, Notice, Source } from '../../core/panel-messages';
import { UserError } from '../../platform/errors';
import type { GuardLink } from '../guard-link';
import { openDiff } from './diff-documents';

/** Carries out a click in the panel, and returns whatever the person must be told about it. */
export async function carryOut(
  request: GuardRequest,
  link: GuardLink,
  source: Source,
): Promise<Notice | void> {
  switch (request.type) {
    case 'approve': {
      const { result, message } = await link.call('approve', { id: request.id, revision: request.revision });
      if (result === 'approved') return;
      const title = result === 'stale' ? 'That approval was stale' : 'Not approved';
      return { tone: 'warning', title, text: message };
    }
    case 'reject':
      await link.call('reject', { id: request.id, note: request.note.trim() || undefined });
      return;
    case 'openDiff': {
      const { id, path } = request;
      const item = (await link.call('status', {})).pending.find((pending) => pending.id === id);
      const diff = item?.diffs.find((file) => file.path === path);
      if (!item || !diff) throw new UserError('That change is no longer waiting.');
      return openDiff({ source, id, path, revision: item.revision }, diff.label);
    }
    case 'undo': {
      const { outcome, summary, detail, reason } = await link.call('undo', { id: request.id });
      if (outcome === 'kept') return { tone: 'info', title: 'Done', text: detail ?? summary };
      return { tone: 'warning', title: 'Not undone', text: detail ?? reason };
    }
    case 'release':
      await link.call('release', { agent: request.agent });
      return;
    case 'endRun': {
      const { outcome, message } = await link.call('endRun', {});
      if (outcome === 'kept') return;
      return { tone: 'warning', title: `The run ended: ${outcome}`, text: message ?? 'See its receipt.' };
    }
    case 'acceptPolicy':
      await link.call('acceptPolicy', { file: request.file, digest: request.digest });
      return;
    case 'openPolicyFile':
      return openPolicyFile(link, request.file, request.line);
  }
}

async function openPolicyFile(link: GuardLink, file: string, line: number): Promise<void> {
  const { problems, unaccepted } = (await link.call('status', {})).policy;
  if (![...problems, ...unaccepted].some((named) => named.file === file))
    throw new UserError('That policy file no longer needs attention.');
  const at = new vscode.Position(Math.max(line - 1, 0), 0);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(at, at) });
}
