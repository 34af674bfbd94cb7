import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder } from '../../platform/private-files';
import { quote } from '../../platform/shell-quote';
import { shortHash } from '../../platform/workspace';
import { claudeWrapperPath, whereUsable } from '../../platform/wrapper-scripts';
import { textOf } from './places';

/*
 * Claude Code gives each SessionStart hook a file, whose text it puts before every command of that session.
 * Unlike CLAUDE_CODE_SHELL_PREFIX, that leaves hooks, MCP servers and a prefix of the user's own alone.
 */

function lineFor(stateHome: string): string {
  const script = claudeWrapperPath(stateHome);
  return whereUsable(script, `. ${quote(script)}`);
}

/** Later hooks are not told the file's path, so it is noted here. */
const noteOf = (session: string, stateHome: string) =>
  join(stateHome, 'conversations', `${shortHash(`claude-code\n${session}`)}.env`);

export function wrapClaudeSession(session: string, envFile: string, stateHome: string): void {
  const line = lineFor(stateHome);
  if (!textOf(envFile).includes(line)) appendFileSync(envFile, `${line}\n`);
  // Some versions give a resumed session another session's file, and then never read it.
  if (!session || !envFile.includes(session)) return;
  privateFolder(join(stateHome, 'conversations'));
  writeFileSync(noteOf(session, stateHome), envFile, { mode: 0o600 });
}

export const isClaudeSessionWrapped = (session: string, stateHome: string): boolean =>
  textOf(textOf(noteOf(session, stateHome))).includes(lineFor(stateHome));
