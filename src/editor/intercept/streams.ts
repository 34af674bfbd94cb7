import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { isInside } from '../../core/paths';
import type { Change } from '../../core/proposal';
import { diskPath, eolOf, wholeRange } from '../person/documents';
import { staleEdit, type Channel } from './channel';
import type { TextStep } from './edit-steps';
import { applyReplacements } from './text-edits';

const QUIET_MS = 10_000;

interface Stream {
  agent: string;
  path: string;
  key: string;
  /** The guard's id for it, once a chunk has been answered. */
  id?: string;
  applied: boolean;
  /** Text that waits for review, and so is not in the buffer. */
  staged?: string;
  last?: TextStep;
  /** A refusal stands for the whole stream, so chunks after one must not keep it open for ever. */
  refusedAt?: number;
  timer?: NodeJS.Timeout;
}

export interface Chunk {
  agent: string;
  path: string;
  document: vscode.TextDocument;
  edits: readonly TextStep[];
  apply: (edits: readonly TextStep[]) => Thenable<boolean>;
}

/** The chunk's one edit, if that replaces whole lines from the top, or the whole text. */
function anchoredEdit({ document, edits: [edit, ...more] }: Chunk): TextStep | undefined {
  if (!edit || more.length > 0 || !edit.range.start.isEqual(new vscode.Position(0, 0))) return undefined;
  const wholeLines = edit.range.end.character === 0 && !edit.range.isEmpty;
  return wholeLines || edit.range.contains(wholeRange(document)) ? edit : undefined;
}

/** Agents send the same lines again while the next one is incomplete, which does not end the stream. */
function isStutter(stream: Stream, edit: TextStep | undefined, document: vscode.TextDocument): boolean {
  if (!edit || edit.range.isEqual(wholeRange(document))) return false;
  return stream.last?.text === edit.text && stream.last.range.isEqual(edit.range);
}

/** Folds the many edits with which an agent types out one document into one review and one receipt. */
export class Streams implements vscode.Disposable {
  private readonly open = new Set<Stream>();
  private readonly subscription = vscode.workspace.onDidSaveTextDocument(({ uri }) => {
    // A staged stream has nothing in the buffer, so the save is not its own.
    for (const stream of this.open)
      if (stream.path === diskPath(uri) && stream.applied && stream.staged === undefined)
        void this.close(stream);
  });

  constructor(private readonly channel: Channel) {}

  accepts(chunk: Chunk): boolean {
    return !!this.find(chunk) || !!anchoredEdit(chunk);
  }

  /** Resolves false for a chunk that is staged for review. */
  async send(chunk: Chunk): Promise<boolean> {
    const { agent, path } = chunk;
    const stream: Stream = this.find(chunk) ?? { agent, path, key: randomUUID(), applied: false };
    this.open.add(stream);
    clearTimeout(stream.timer);
    try {
      return await this.advance(stream, chunk);
    } finally {
      const left = QUIET_MS - (Date.now() - (stream.refusedAt ?? Date.now()));
      if (this.open.has(stream)) stream.timer = setTimeout(() => void this.close(stream), Math.max(left, 0));
      else if (stream.applied) void this.close(stream);
    }
  }

  /** Ends an agent's streams into these paths, because it is about to change them another way. */
  async closeWithin(agent: string, paths: readonly string[]): Promise<void> {
    for (const stream of [...this.open])
      if (stream.agent === agent && paths.some((path) => isInside(stream.path, path)))
        await this.close(stream);
  }

  /** Drops a stream whose staged text the guard is applying itself. */
  forget(agent: string, path: string): void {
    const stream = this.find({ agent, path });
    clearTimeout(stream?.timer);
    if (stream) this.open.delete(stream);
  }

  dispose(): void {
    this.subscription.dispose();
    for (const stream of this.open) void this.close(stream);
  }

  private async advance(stream: Stream, chunk: Chunk): Promise<boolean> {
    const { agent, path, document, edits } = chunk;
    const { staged } = stream;
    const base = document.getText();
    const anchored = anchoredEdit(chunk);
    const text = applyReplacements(anchored ? base : (staged ?? base), eolOf(document), edits);
    if (staged === undefined && text === base) return true;
    const isEnd = text === staged && !isStutter(stream, anchored, document);
    stream.last = anchored;

    const changes: Change[] = [{ op: 'buffer', path, base, text }];
    const proposal = { agent, action: { kind: 'edit', changes }, stream: stream.key } as const;
    const answer = await this.channel.propose(proposal, isEnd ? undefined : 0);
    stream.id = answer.id;
    stream.staged = answer.outcome === 'awaiting-review' ? text : undefined;
    if (stream.staged !== undefined && !isEnd) return false;
    if (!answer.admitted) {
      stream.refusedAt ??= Date.now();
      if (isEnd) await this.close(stream);
      throw new Error(answer.message);
    }

    let applied = false;
    try {
      if (document.getText() !== base) throw staleEdit();
      const whole: TextStep = { kind: 'text', uri: document.uri, range: wholeRange(document), text };
      const steps = staged === undefined ? edits : [whole];
      applied = await this.channel.authorship.during(agent, changes, () => chunk.apply(steps));
      return applied;
    } finally {
      if (applied) stream.applied = true;
      else await this.close(stream, !stream.applied);
    }
  }

  private find({ agent, path }: { agent: string; path: string }): Stream | undefined {
    return [...this.open].find((stream) => stream.agent === agent && stream.path === path);
  }

  private async close(stream: Stream, failed?: boolean): Promise<void> {
    clearTimeout(stream.timer);
    this.open.delete(stream);
    if (stream.id) await this.channel.close({ id: stream.id, failed });
  }
}
