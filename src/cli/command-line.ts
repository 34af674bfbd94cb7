import type { CommandProposal } from '../client/run-command';
import type { Shell } from '../core/proposal';
import type { Opinion } from '../core/protocol';
import { callerEnvironment } from '../platform/launcher';
import { joinWords } from '../platform/shell-quote';
import { effectText, labelIn } from './describe';
import { Exit, print, printJson } from './output';

const EXIT_STATUS: Record<Opinion['verdict'], number> = { ALLOW: 0, QUARANTINE: 10, BLOCK: 20, MEASURE: 30 };
const EFFECTS_SHOWN = 20;

/** One argument is a shell line; several are the words of one command. */
export const lineOf = (words: readonly string[]): string =>
  words.length === 1 ? (words[0] ?? '') : joinWords(words);

export function commandProposal(
  command: string,
  { shell = 'posix', scope }: { shell?: Shell; scope?: string[] } = {},
): CommandProposal {
  return {
    agent: 'cli',
    action: { kind: 'command', command, shell, cwd: process.cwd() },
    scope,
    env: callerEnvironment(),
  };
}

export function reportOpinion(opinion: Opinion, root: string, json = false): never {
  const { verdict, reason, effects } = opinion;
  const rows = effects
    .map((effect) => effectText(effect, labelIn(root)))
    .filter((text) => !reason.startsWith(text));
  const more = rows.length > EFFECTS_SHOWN ? [`and ${rows.length - EFFECTS_SHOWN} more`] : [];
  if (json) printJson(opinion);
  else print(`${verdict}: ${reason}`, ...[...rows.slice(0, EFFECTS_SHOWN), ...more].map((row) => `  ${row}`));
  throw new Exit(EXIT_STATUS[verdict]);
}
