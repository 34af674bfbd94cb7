import type { Notice, Source } from '../../core/panel-messages';
import type { TimelineRequest, TimelineState } from '../../core/timeline-messages';
import type { GuardLink } from '../guard-link';
import { ReceiptDiffs } from './receipt-diffs';
import { readReceiptPages } from './receipt-pages';
import { UndoSession } from './undo-session';

interface Parts {
  linkOf(source: Source): GuardLink | undefined;
  /** Has the panel send its state again. */
  update(): void;
  notify(notice: Notice | undefined): void;
}

/** Keeps the timeline's state, and acts on its requests. */
export class TimelineHost {
  private readonly diffs = new ReceiptDiffs();
  private readonly undo = new UndoSession();
  private pages = 1;

  constructor(private readonly parts: Parts) {}

  async act(source: Source, request: TimelineRequest): Promise<void> {
    const link = this.parts.linkOf(source);
    if (!link) return;
    switch (request.type) {
      case 'showMore':
        this.pages++;
        return;
      case 'showDiffs':
        this.diffs.wanted = request.id;
        return;
      case 'closeUndo':
        return this.undo.close();
      case 'previewUndo':
        this.parts.notify(undefined);
        return this.undo.preview(link, request.request);
      case 'confirmUndo':
        return this.parts.notify(await this.undo.confirm(link, request.revision));
    }
  }

  async state(link: GuardLink): Promise<TimelineState> {
    const pages = await readReceiptPages(link, this.pages);
    return { ...pages, receiptDiffs: await this.diffs.read(link, pages.receipts), undo: this.undo.shown };
  }

  dispose(): void {
    this.undo.close();
  }
}
