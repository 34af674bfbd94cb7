import * as vscode from 'vscode';
import { UserError } from '../../platform/errors';
import type { Source } from '../../protocol/panel/panel-messages';
import { visibleLine } from '../../text/visible-text';
import type { GuardLink } from '../guard-link';

const SCHEME = 'firebreak-diff';

interface Address {
  source: Source;
  id: string;
  path: string;
  /** The editor caches by address, so a revised proposal needs a new one. */
  revision: string;
  side: 'before' | 'after';
}

/** Serves both sides of a proposed or recorded change, read-only, to the editor's own diff view. */
export function registerDiffDocuments(linkOf: (source: Source) => GuardLink | undefined): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const { source, id, path, side } = JSON.parse(uri.query) as Address;
      const link = linkOf(source);
      if (!link) throw new UserError('The demo that proposed this change is closed.');
      return (await link.call('sides', { id, path }))[side];
    },
  });
}

export async function openDiff(
  address: Omit<Address, 'side'>,
  label: string,
  origin: 'proposed' | 'receipt',
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  const name = visibleLine(label).replace(/^\/+/, '');
  const uri = (side: Address['side']) =>
    vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: JSON.stringify({ ...address, side }) });
  const title = `${name.split('/').at(-1)} (${origin})`;
  await vscode.commands.executeCommand('vscode.diff', uri('before'), uri('after'), title, options);
}
