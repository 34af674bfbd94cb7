import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder } from '../../platform/private-files';
import { shortHash } from '../../platform/workspace';

/** Words that can leave a shell in another folder, or change what later words do. It errs towards matching. */
const MAY_MOVE =
  /(?<![\w./-])(cd|chdir|pushd|popd|sl|(set|push|pop)-location|eval|iex|invoke-expression|alias|function|source)(?![\w./-])|(^|[;&|\n({])\s*(\.\s|[$`])|\(\s*\)/i;
const LEADING_CD = /^\s*cd +(?:'([^']*)'|"([^"$`]*)"|([^\s'"$`;&|]+)) *(?:&&|;|$)/;
const ACTIVATION = /(?:source|\.) +[\w./-]*\/bin\/activate(?![\w./-])/g;

/**
 * Some agents keep a terminal between calls and do not say where it is. It starts in the event's folder,
 * and is taken to be there until the conversation runs something that may move it.
 */
export class TerminalFolders {
  private readonly folder: string;

  constructor(stateDir: string) {
    this.folder = join(stateDir, 'moved-terminals-v1');
  }

  hasMoved(conversation: string): boolean {
    return existsSync(join(this.folder, shortHash(conversation)));
  }

  /** The mark is a file, since the terminal can outlive this guard. */
  noteAdmitted(conversation: string, command: string, start: string): void {
    const [opening = '', ...spellings] = LEADING_CD.exec(command) ?? [];
    const rest = spellings.includes(start) ? command.slice(opening.length) : command;
    if (
      MAY_MOVE.test(
        rest
          .replace(ACTIVATION, '')
          .replace(/['"\\]/g, '')
          .replace(/\s{2,}/g, '\n'),
      )
    )
      writeFileSync(join(privateFolder(this.folder), shortHash(conversation)), '', { mode: 0o600 });
  }
}
