import * as vscode from 'vscode';
import type { Session } from '../../cooperative/api';

const ABILITIES = ['proposeEdit', 'runCommand', 'narrowScope'] as const;

/** Each chat has a session, so that one chat's scope does not bind the next. */
export function registerTools(open: () => Session): vscode.Disposable {
  const sessions = new Map<string, Session>();
  const register = (ability: keyof Session) =>
    // The session checks the input.
    vscode.lm.registerTool<never>(`firebreak_${ability}`, {
      async invoke({ input, toolInvocationToken }, token) {
        const chat = chatOf(toolInvocationToken);
        const session = sessions.get(chat) ?? open();
        sessions.set(chat, session);
        const cancellation = new AbortController();
        const cancel = () => cancellation.abort(new vscode.CancellationError());
        if (token.isCancellationRequested) cancel();
        const subscription = token.onCancellationRequested(cancel);
        try {
          const result = await session[ability](input, { signal: cancellation.signal });
          return new vscode.LanguageModelToolResult([
            new vscode.LanguageModelTextPart(JSON.stringify(result)),
          ]);
        } finally {
          subscription.dispose();
        }
      },
    });
  return vscode.Disposable.from(...ABILITIES.map(register));
}

/** The token's fields are internal. Without them all calls share one session, which only ever binds more. */
function chatOf(token: unknown): string {
  const { sessionResource, sessionId } = (token ?? {}) as {
    sessionResource?: { path?: string };
    sessionId?: string;
  };
  return sessionResource?.path ?? sessionId ?? '';
}
