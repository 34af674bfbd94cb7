import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { resolveEntry } from '../../platform/resolve-path';
import { UNDO_STATE_WORDS, type UndoPreview, type UndoRequest } from '../../protocol/undo';
import { counted, sizeText, usageText } from '../../text/storage-text';
import { diffRows } from '../describe';
import { Exit, print, printJson } from '../output';
import { withGuard } from '../with-guard';

interface Options {
  run?: boolean;
  kept?: boolean;
  preview?: boolean;
  revision?: string;
  skipConflicts?: boolean;
  json?: boolean;
}

function showPreview(preview: UndoPreview, json = false): void {
  const { verb, subject, files, fileCount, writeCount, conflictCount, notes, revision } = preview;
  const reason = `${verb} ${subject}: ${counted(writeCount, 'file')} to write, ${counted(conflictCount, 'conflict')}.`;
  if (json) printJson({ verdict: conflictCount > 0 ? 'BLOCK' : 'ALLOW', reason, ...preview });
  else
    print(
      reason,
      ...notes,
      ...files.flatMap(({ label, state, cause, diff }) => [
        `${label}: ${UNDO_STATE_WORDS[state]}${cause ? `, as ${cause}` : ''}`,
        ...(diff && state === 'conflict' ? ['  what has changed since:', ...diffRows(diff).slice(1)] : []),
        ...(diff && state !== 'conflict' ? diffRows(diff) : []),
      ]),
      ...(fileCount > files.length ? [`and ${fileCount - files.length} more`] : []),
      `Nothing was written. This is revision ${revision}.`,
    );
  if (conflictCount > 0) throw new Exit(1);
}

const act = (redo: boolean) => (id: string, paths: string[], options: Options) =>
  withGuard(async (guard) => {
    const { run, kept, preview, revision, skipConflicts, json } = options;
    const request: UndoRequest = {
      ...{ id, redo, wholeRun: run, part: kept ? 'kept' : undefined },
      paths: paths.length > 0 ? paths.map((path) => resolveEntry(resolve(path))) : undefined,
    };
    if (preview) return showPreview(await guard.call('previewUndo', request), json);
    const receipt = await guard.call('undo', { ...request, revision, skipConflicts });
    if (json) printJson(receipt);
    else
      print(
        `${receipt.summary}: ${receipt.incomplete ? 'not finished' : 'done'}.`,
        ...(receipt.detail ? [receipt.detail] : []),
        `"firebreak ${redo ? 'undo' : 'redo'} ${receipt.id}" reverses this.`,
      );
    if (receipt.incomplete) throw new Exit(1);
  });

export function addUndoCommands(program: Command): void {
  const add = (name: string, description: string) =>
    program
      .command(`${name} <id> [paths...]`)
      .description(description)
      .option('--run', 'the whole run or conversation that has this id, or this receipt')
      .option('--preview', 'show what would be written; exits 1 on a conflict')
      .addOption(
        new Option('--revision <revision>', 'write only what that preview showed').conflicts('preview'),
      )
      .option('--skip-conflicts', 'leave the conflicts alone, and write the other files')
      .option('--json', 'the receipt or the preview as one object')
      .action(act(name === 'redo'));
  add('undo', "take back a receipt's changes, or reinstate what RunGuard restored").option(
    '--kept',
    'take back the changes that a restored or held receipt kept',
  );
  add('redo', 'reverse an undo, named by its own id or by what it undid');

  program
    .command('gc')
    .description("drop the saved files that are past the policy's time limit or quota")
    .option('--json', 'the result as one object')
    .action(({ json }: { json?: boolean }) =>
      withGuard(async (guard) => {
        const { freed } = await guard.call('collectGarbage', {});
        const { checkpoints } = await guard.call('status', {});
        const reason = `Freed ${sizeText(freed)}. ${usageText(checkpoints)}`;
        if (json) printJson({ verdict: 'ALLOW', reason, freed, checkpoints });
        else print(reason);
      }),
    );
}
