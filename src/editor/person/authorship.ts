import * as vscode from 'vscode';
import { isInside } from '../../core/paths';
import { pathsOf, type Change } from '../../core/proposal';
import { diskPath, diskPaths } from './documents';

/** Stands for whoever is not a guarded agent: the person, and the extensions that they rely on. */
const PERSON = Symbol('person');

interface BufferHistory {
  dirty: boolean;
  /** Who has changed the buffer since it last matched the disk. */
  authors: Set<string | typeof PERSON>;
}

interface AdmittedEdit {
  agent: string;
  changes: readonly Change[];
}

const sameLines = (a: string, b: string): boolean =>
  a.replaceAll('\r\n', '\n') === b.replaceAll('\r\n', '\n');

/** Knows whose changes each buffer holds. A change is an agent's only if it gives the very text that was admitted. */
export class Authorship implements vscode.Disposable {
  private readonly histories = new WeakMap<vscode.TextDocument, BufferHistory>();
  private readonly underWay = new Set<AdmittedEdit>();
  private readonly subscription = vscode.workspace.onDidChangeTextDocument((event) => this.record(event));

  /** Credits `changes` to `agent` while `work` carries them out. */
  async during<T>(agent: string, changes: readonly Change[], work: () => Thenable<T>): Promise<T> {
    const edit = { agent, changes };
    this.underWay.add(edit);
    try {
      return await work();
    } finally {
      this.underWay.delete(edit);
    }
  }

  /** Whether an admitted edit is writing this path now; its own receipt accounts for that. */
  isBeingEdited(path: string): boolean {
    return [...this.underWay].some(({ changes }) =>
      changes.flatMap(pathsOf).some((edited) => isInside(path, edited)),
    );
  }

  holdsTyping(document: vscode.TextDocument): boolean {
    const authors = this.histories.get(document)?.authors;
    return document.isDirty && (!authors?.size || authors.has(PERSON));
  }

  /** The agent that made every unsaved change, if one did. */
  soleAgent(document: vscode.TextDocument): string | undefined {
    const [author, ...others] = this.histories.get(document)?.authors ?? [];
    return document.isDirty && author !== PERSON && others.length === 0 ? author : undefined;
  }

  unsavedPaths(): string[] {
    const { textDocuments, notebookDocuments } = vscode.workspace;
    const documents = [
      ...textDocuments.filter((document) => this.holdsTyping(document)),
      ...notebookDocuments.filter((notebook) => notebook.isDirty),
    ];
    return diskPaths(documents.map(({ uri }) => uri)).sort();
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private record({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const path = diskPath(document.uri);
    if (!path) return;
    // The first change to a clean buffer arrives before its dirty flag. So one that is already dirty
    // when first seen holds older changes, such as typing kept across a restart.
    const history: BufferHistory = this.histories.get(document) ?? {
      dirty: document.isDirty,
      authors: new Set(document.isDirty ? [PERSON] : []),
    };
    this.histories.set(document, history);
    if (contentChanges.length > 0) {
      if (!history.dirty) history.authors.clear();
      history.authors.add(this.agentBehind(path, document) ?? PERSON);
    }
    history.dirty = document.isDirty;
  }

  private agentBehind(path: string, document: vscode.TextDocument): string | undefined {
    return [...this.underWay].find(({ changes }) =>
      changes.some(
        (change) =>
          change.op === 'buffer' && change.path === path && sameLines(change.text, document.getText()),
      ),
    )?.agent;
  }
}
