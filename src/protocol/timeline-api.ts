import type { Verification } from '../core/chain';
import type { FileDiff } from '../core/file-diff';
import type { Outcome, Receipt } from '../core/receipt';
import type { ReceiptGroup, TimelineFilter } from '../core/timeline';

/** Newest first. Pass `next` as `before` for the following page. */
export interface ReceiptPage {
  receipts: Receipt[];
  next?: number;
}

/** A file's net change. `omitted` says why its lines were not counted. */
export type RunFile = Pick<FileDiff, 'path' | 'label' | 'operation' | 'added' | 'removed' | 'omitted'>;

export interface RunSummary {
  run: ReceiptGroup;
  agents: string[];
  from: string;
  to: string;
  receiptCount: number;
  outcomes: Record<Outcome, number>;
  /** Actions that were put to the person. */
  prompts: number;
  /** Actions that only observe-only mode let stand. */
  unenforced: number;
  /** A long list is cut. `added` and `removed` are of the listed files. */
  files: RunFile[];
  fileCount: number;
  added: number;
  removed: number;
  /** Receipts whose record of changes is no longer stored, and is missing from `files`. */
  expired: number;
  /** Names the net changes. */
  revision: string;
}

/** What clients ask of the guard about its receipts. */
export interface ReceiptApi {
  receipts(params: { limit: number; before?: number }): ReceiptPage;
  /**
   * One call reads a bounded part of the ledger, so a page may be short or empty and still have `next`.
   * `forExport` hides secrets again, in notes too, by what is known now.
   */
  search(params: {
    filter: TimelineFilter;
    limit: number;
    before?: number;
    forExport?: boolean;
  }): ReceiptPage;
  /** Every agent that has a receipt. */
  agents(params: Record<string, never>): string[];
  receipt(params: { id: string }): Receipt;
  /** Diffs of a pending item, or of the changes that a receipt records. */
  diffs(params: { id: string }): FileDiff[];
  /** Both sides of one of those diffs, whole. */
  sides(params: { id: string; path: string }): { before: string; after: string };
  /** `id` is that of a run, a conversation or a receipt, or the start of one. */
  findRun(params: { id: string }): ReceiptGroup;
  runSummary(params: { id: string }): RunSummary;
  /** Both sides of one of a summary's files. */
  runSides(params: { id: string; revision: string; path: string }): { before: string; after: string };
  verify(params: Record<string, never>): Verification;
}

export const EXPORT_FORMATS = ['markdown', 'json'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
