import * as vscode from 'vscode';
import type { FirebreakApi } from '../cooperative/api';
import { UserError } from '../platform/errors';
import { workspaceAt } from '../platform/workspace';
import { registerCommands } from './commands';
import { offerCooperation } from './cooperative';
import { GuardLink, type LinkTarget } from './guard-link';
import { EditorGuard } from './intercept';
import { DemoSession } from './panel/demo-session';
import { Panel } from './panel/panel';
import { Questions } from './panel/questions';
import { WaitingAlert } from './panel/waiting-alert';
import { StatusBar } from './status-bar';

let demo: DemoSession | undefined;

function locateWorkspace(): LinkTarget {
  const roots = (vscode.workspace.workspaceFolders ?? [])
    .filter((folder) => folder.uri.scheme === 'file')
    .map((folder) => folder.uri.fsPath);
  if (!roots[0])
    throw new UserError('No folder is open, so Firebreak has no workspace to guard. Open a project folder.');
  return { workspace: workspaceAt(roots[0]), roots };
}

/** Nothing here awaits: an agent that activates next must already find its API wrapped. */
export function activate(context: vscode.ExtensionContext): FirebreakApi {
  const dist = context.asAbsolutePath('dist');
  const questions = new Questions();
  const confirm = ({ question }: { question: string }) => questions.ask(question);

  const editorGuard = new EditorGuard(dist);
  const link = new GuardLink(locateWorkspace, dist, { ...editorGuard.handlers, confirm });
  editorGuard.start(link);

  demo = new DemoSession(dist, confirm);
  const panel = new Panel(context.extensionUri, { link, agents: editorGuard, questions, demo });
  context.subscriptions.push(
    panel,
    new WaitingAlert(link, panel),
    new StatusBar(link, editorGuard),
    registerCommands({
      link,
      panel,
      demo,
      confirm: (question) =>
        context.extensionMode === vscode.ExtensionMode.Test ? Promise.resolve(true) : questions.ask(question),
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => link.reconnect()),
    questions,
    editorGuard,
    link,
  );
  return offerCooperation(context, link);
}

export async function deactivate(): Promise<void> {
  await demo?.close();
}
