import * as z from 'zod';
import { KINDS, OUTCOME_FILTERS, SEARCH_LIMIT } from '../../core/timeline';
import type { ReceiptApi } from '../../core/timeline-api';
import { id, nothing, path, type Schemas } from '../process/request-parts';

const page = z.object({ limit: z.int().min(1).max(5000), before: z.int().min(0).optional() });

const run = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['run', 'conversation']), id }),
  z.object({ kind: z.literal('stretch'), id, agent: id, from: id, to: id }),
]);

const filter = z.object({
  agent: id.optional(),
  outcome: z.enum(OUTCOME_FILTERS).optional(),
  kind: z.enum(KINDS).optional(),
  text: z.string().max(SEARCH_LIMIT, `A search is limited to ${SEARCH_LIMIT} characters`).optional(),
  run: run.optional(),
});

export const RECEIPT_SCHEMAS: Schemas<ReceiptApi> = {
  receipts: page,
  search: page.extend({ filter, forExport: z.boolean().optional() }),
  agents: nothing,
  receipt: z.object({ id }),
  diffs: z.object({ id }),
  sides: z.object({ id, path }),
  findRun: z.object({ id }),
  runSummary: z.object({ id }),
  runSides: z.object({ id, revision: id, path }),
  verify: nothing,
};
