import { join } from 'node:path';
import * as vscode from 'vscode';
import { connect } from '../../client/connect';
import type { FirebreakApi, Session } from '../../cooperative/api';
import { UserError } from '../../platform/errors';
import type { GuardLink } from '../guard-link';
import { registerMcpServer } from './mcp-definition';
import { registerTools } from './tools';

/** Offers the MCP server and the language-model tools, and gives the API for other extensions. */
export function offerCooperation(context: vscode.ExtensionContext, link: GuardLink): FirebreakApi {
  const dist = context.asAbsolutePath('dist');
  const closing = new AbortController();

  function open(agent: string): Session {
    // A bundle of its own, which activation does not pay for.
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    const bundle = require(join(dist, 'cooperative.js')) as typeof import('../../cooperative/session');
    return bundle.openSession(agent, {
      folder: () => link.locate().workspace.root,
      async connect() {
        // The window goes first, so that the guard knows its folders and its unsaved files.
        await link.call('status', {});
        return connect(link.locate().workspace, { dist });
      },
      closing: closing.signal,
    });
  }

  context.subscriptions.push(
    { dispose: () => closing.abort() },
    registerTools(() => open('lm-tools')),
    registerMcpServer(link, dist),
  );
  return Object.freeze({
    version: 1,
    openSession(extensionId: unknown) {
      const extension = typeof extensionId === 'string' && vscode.extensions.getExtension(extensionId);
      if (!extension)
        throw new UserError("openSession needs an installed extension's id: pass context.extension.id.");
      return open(extension.id);
    },
  });
}
