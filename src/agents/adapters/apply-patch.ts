import type { FileEdit } from '../../core/hook';

const HEADER = /^\*\*\* (Add|Delete|Update) File: (.*\S)\s*$/;
const MOVE = /^\*\*\* Move to: (.*\S)\s*$/;

/** Throws on any line that it cannot place, since a file that is passed over would not be judged. */
export function parsePatch(patch: string): FileEdit[] {
  const lines = patch.trim().split(/\r?\n/);
  if (lines.shift()?.trim() !== '*** Begin Patch' || lines.pop()?.trim() !== '*** End Patch')
    throw new Error('the patch must start with "*** Begin Patch" and end with "*** End Patch"');
  const edits: FileEdit[] = [];
  for (const [index, line] of lines.entries()) {
    const edit = edits.at(-1);
    const [, verb, name] = HEADER.exec(line) ?? [];
    if (name) edits.push(sectionFor(verb, name.trim()));
    else if (edit?.op === 'write' && line.startsWith('+')) edit.text += `${line.slice(1)}\n`;
    else if (edit?.op === 'patch' ? !extend(edit, line) : line.trim() !== '')
      throw new Error(`line ${index + 2} of the patch is not part of the apply_patch format`);
  }
  if (edits.length === 0) throw new Error('the patch names no file');
  return edits;
}

function sectionFor(verb: string | undefined, path: string): FileEdit {
  if (verb === 'Add') return { op: 'write', path, text: '' };
  return verb === 'Delete' ? { op: 'delete', path } : { op: 'patch', path, lines: [] };
}

function extend(update: Extract<FileEdit, { op: 'patch' }>, line: string): boolean {
  const target = MOVE.exec(line)?.[1];
  if (target && update.lines.length === 0 && !update.moveTo) update.moveTo = target.trim();
  else if (/^[ +-]/.test(line) || !line.trim().startsWith('***') || line.trimEnd() === '*** End of File')
    update.lines.push(line);
  else return false;
  return true;
}

const HERE_DOCUMENT =
  /^(?:cd +(\w[\w./-]*|[./][\w./-]*|'[^'\n-][^'\n]*') *&& *)?apply_?patch *<< *(['"]?)(\w+)\2 *\n/;

/** The patch of a shell command that does nothing but apply one, and the folder to which it changes first. */
export function patchInCommand(command: string): { edits: FileEdit[]; folder?: string } | undefined {
  const [opening, folder, quote, delimiter = ''] = HERE_DOCUMENT.exec(command.trimStart()) ?? [];
  if (!opening) return undefined;
  const lines = command.trim().slice(opening.length).split('\n');
  if (lines.indexOf(delimiter) !== lines.length - 1) return undefined;
  const body = lines.slice(0, -1).join('\n');
  // A shell would expand these.
  if (!quote && /[$`\\]/.test(body)) return undefined;
  return { edits: parsePatch(body), folder: folder?.replaceAll("'", '') };
}
