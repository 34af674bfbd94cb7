import * as vscode from 'vscode';
import { cannotJudge, guardedPath } from './targets';
import type { Replacement } from './text-edits';

/** The entries of a `WorkspaceEdit`. Its public `entries()` leaves out all but the text edits. */
type Entry = { metadata?: vscode.WorkspaceEditEntryMetadata } & (
  | { _type: 1; from?: vscode.Uri; to?: vscode.Uri; options?: FileOptions & { contents?: unknown } }
  | { _type: 2; uri: vscode.Uri; edit: vscode.TextEdit }
  | { _type: 3 | 5 | 6; uri?: vscode.Uri }
);

interface FileOptions {
  overwrite?: boolean;
  ignoreIfExists?: boolean;
  ignoreIfNotExists?: boolean;
  recursive?: boolean;
}

export interface TextStep extends Replacement {
  kind: 'text';
  uri: vscode.Uri;
  range: vscode.Range;
}

export type FileStep = { options: FileOptions } & (
  | { kind: 'create'; uri: vscode.Uri; contents: Buffer }
  | { kind: 'delete'; uri: vscode.Uri }
  | { kind: 'rename'; from: vscode.Uri; uri: vscode.Uri }
);

export type Step = (TextStep | FileStep) & { metadata?: vscode.WorkspaceEditEntryMetadata };

function entriesOf(edit: vscode.WorkspaceEdit): Entry[] {
  const entries = (edit as { _allEntries?(): Entry[] } | undefined)?._allEntries?.();
  if (!Array.isArray(entries)) throw cannotJudge('this edit', 'Pass a vscode.WorkspaceEdit.');
  return entries;
}

/** Whether the edit is nobody's business but the agent's: untitled documents, its own schemes and storage. */
export function passesThrough(agent: string, edit: vscode.WorkspaceEdit): boolean {
  return entriesOf(edit).every((entry) => {
    const uris = entry._type === 1 ? [entry.from, entry.to].filter(Boolean) : [entry.uri];
    return uris.every((uri) => uri && !guardedPath(agent, uri));
  });
}

/** A private copy of an edit: the agent can still change its own while it waits. */
export const stepsOf = (edit: vscode.WorkspaceEdit): Step[] =>
  entriesOf(edit).map((entry) => ({ ...stepOf(entry), metadata: entry.metadata && { ...entry.metadata } }));

export const copyUri = ({ scheme, authority, path, query, fragment }: vscode.Uri): vscode.Uri =>
  vscode.Uri.from({ scheme, authority, path, query, fragment });

function stepOf(entry: Entry): TextStep | FileStep {
  if (entry._type === 2) {
    const { range, newText, newEol } = entry.edit;
    return {
      kind: 'text',
      uri: copyUri(entry.uri),
      range: new vscode.Range(range.start.line, range.start.character, range.end.line, range.end.character),
      text: newText,
      eol: newEol && (newEol === vscode.EndOfLine.CRLF ? '\r\n' : '\n'),
    };
  }
  if (entry._type !== 1) {
    const what = { 3: 'a notebook edit', 5: 'a notebook edit', 6: 'a snippet' }[entry._type] as
      string | undefined;
    throw cannotJudge(
      `${what ?? 'an unknown kind of edit'} in ${entry.uri?.fsPath ?? 'this edit'}`,
      'Use plain text edits, or write the whole file.',
    );
  }
  const { overwrite, ignoreIfExists, ignoreIfNotExists, recursive, contents } = entry.options ?? {};
  const options = { overwrite, ignoreIfExists, ignoreIfNotExists, recursive };
  const [from, to] = [entry.from && copyUri(entry.from), entry.to && copyUri(entry.to)];
  if (from) return to ? { kind: 'rename', from, uri: to, options } : { kind: 'delete', uri: from, options };
  if (!to || (contents !== undefined && !(contents instanceof Uint8Array)))
    throw cannotJudge(
      'a new file whose name or contents are not given',
      'Pass its contents as a Uint8Array.',
    );
  return { kind: 'create', uri: to, contents: Buffer.from(contents ?? []), options };
}

export function editOf(steps: readonly Step[]): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  for (const step of steps) {
    const { uri, metadata } = step;
    if (step.kind === 'create') edit.createFile(uri, { ...step.options, contents: step.contents }, metadata);
    else if (step.kind === 'delete') edit.deleteFile(uri, step.options, metadata);
    else if (step.kind === 'rename') edit.renameFile(step.from, uri, step.options, metadata);
    else {
      const text = new vscode.TextEdit(step.range, step.text);
      if (step.eol) text.newEol = step.eol === '\n' ? vscode.EndOfLine.LF : vscode.EndOfLine.CRLF;
      edit.set(uri, [[text, metadata]]);
    }
  }
  return edit;
}

/** Why this VS Code's edits cannot be read, if they cannot. */
export function editInternalsProblem(): string | undefined {
  const [a, b] = [vscode.Uri.file('/a'), vscode.Uri.file('/b')];
  const probe = new vscode.WorkspaceEdit();
  probe.createFile(a, { contents: Buffer.from('x') });
  probe.insert(a, new vscode.Position(0, 0), 'y');
  probe.renameFile(a, b);
  probe.deleteFile(b);
  try {
    const seen = stepsOf(probe).map((step) =>
      step.kind === 'create' ? step.contents.toString() : step.kind === 'text' ? step.text : step.kind,
    );
    if (seen.join() === 'x,y,rename,delete') return undefined;
  } catch {
    // Reported below, like any other surprise.
  }
  return `VS Code ${vscode.version} stores edits in a form that Firebreak cannot read.`;
}
