import type { FileDiff } from '../../core/file-diff';
import { UserError } from '../../platform/errors';
import type { Handlers } from '../../platform/rpc';
import type { ReceiptApi } from '../../protocol/timeline-api';
import { diffOf } from '../receipts/diffs';
import { agentsIn, search, type SearchParts } from './search';
import { allSides, type SidesParts } from './stored-sides';
import { Summaries, type SummariesParts } from './summaries';
import { findRun } from './walk';

type HistoryParts = SearchParts & SidesParts & SummariesParts;

/** What one connection may see of files. */
export interface Discretion {
  isHidden: (path: string) => boolean;
  discreet: (diff: FileDiff) => FileDiff;
}

export function receiptHandlers(
  parts: HistoryParts,
  { isHidden, discreet }: Discretion,
): Handlers<ReceiptApi> {
  const { receipts, workspaceInfo } = parts;
  const summaries = new Summaries(parts);
  return {
    receipts: ({ limit, before }) => receipts.ledger.page(limit, before),
    search: (request) => search(request, parts),
    agents: () => agentsIn(receipts.ledger),
    receipt: ({ id }) => receipts.get(id),
    diffs: ({ id }) => allSides(parts, id).map((sides) => discreet(diffOf(sides, workspaceInfo.label))),
    sides({ id, path }) {
      const sides = allSides(parts, id).find((each) => each.path === path);
      if (!sides || isHidden(path)) throw new UserError(`${id} does not change ${path}.`);
      return { before: sides.before, after: sides.after };
    },
    findRun: ({ id }) => findRun(id, receipts.ledger),
    runSummary: ({ id }) => summaries.of(id),
    async runSides({ id, revision, path }) {
      if (isHidden(path)) throw new UserError("A protected file's content is shown only in the editor.");
      const { before, after, omitted } = await summaries.sides(id, revision, path);
      return omitted ? { before: '', after: omitted } : { before, after };
    },
    verify: () => receipts.ledger.verify(),
  };
}
