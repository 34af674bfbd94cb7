import type { AgentId } from '../../core/hook';
import { CURSOR_PROCEEDS, launcherPath } from '../../platform/launcher';
import { quote } from '../../platform/shell-quote';
import { SETUPS, type Role } from './agents';

/** Long enough for a person to review a call. Codex gives a session's end three seconds at most. */
const SECONDS: Record<Role, number> = { opening: 60, before: 900, after: 900, closing: 3 };

export const isOurs = (hook: unknown): boolean =>
  /firebreak(\.cmd)?['"]? hook [a-z]/.test(String((hook as { command?: string } | null)?.command));

/** Each event's hook, as the agent's file should hold it. */
export function entriesFor(agent: AgentId, stateHome: string): [string, Record<string, unknown>][] {
  const setup = SETUPS[agent];
  return Object.entries(setup.events).map(([event, role]) => {
    // Windsurf's entries take no timeout, so its adapter's own default applies.
    const timeout = agent === 'windsurf' ? '' : ` --timeout ${SECONDS[role]}`;
    const command = hookCommand(agent, launcherPath(stateHome), `hook ${agent} ${event}${timeout}`, role);
    return [event, setup.entry(command, SECONDS[role], role)];
  });
}

/** Runs the launcher, or gives no opinion once the launcher is gone. */
function hookCommand(agent: AgentId, launcher: string, words: string, role: Role): string {
  const answer = agent !== 'cursor' ? undefined : role === 'before' ? CURSOR_PROCEEDS : '{}';
  const windows = process.platform === 'win32';
  if (windows && agent !== 'claude-code') {
    const path = quote(launcher, 'powershell');
    return `if (Test-Path -LiteralPath ${path}) { & ${path} ${words}; exit $LASTEXITCODE }${answer ? ` else { '${answer}' }` : ''}`;
  }
  // Claude Code runs hooks in Git Bash on Windows.
  const path = windows ? launcher.slice(0, -'.cmd'.length).replaceAll('\\', '/') : launcher;
  const gone = `cat >/dev/null${answer ? `; echo ${JSON.stringify(answer)}` : ''}`;
  // One simple command suits any login shell. Gemini would expand a $NAME in the path, even in quotes.
  const word = quote(path).replaceAll('$', () => "$''");
  return `${windows ? 'sh' : '/bin/sh'} -c 'if [ -e "$0" ]; then . "$0"; else ${gone}; fi' ${word} ${words}`;
}
