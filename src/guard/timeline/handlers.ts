import type { FileDiff } from '../../core/protocol';
import type { ReceiptApi } from '../../core/timeline-api';
import { UserError } from '../../platform/errors';
import type { Handlers } from '../../platform/rpc';
import type { Guard } from '../guard';
import { diffOf } from '../receipts/diffs';
import { agentsIn, search } from './search';
import { allSides } from './stored-sides';
import { Summaries } from './summaries';
import { findRun } from './walk';

/** What one connection may see of files. */
export interface Discretion {
  isHidden: (path: string) => boolean;
  discreet: (diff: FileDiff) => FileDiff;
}

export function receiptHandlers(guard: Guard, { isHidden, discreet }: Discretion): Handlers<ReceiptApi> {
  const { receipts, site } = guard;
  const summaries = new Summaries(guard);
  return {
    receipts: ({ limit, before }) => receipts.ledger.page(limit, before),
    search: (request) => search(request, guard),
    agents: () => agentsIn(receipts.ledger),
    receipt: ({ id }) => receipts.get(id),
    diffs: ({ id }) => allSides(guard, id).map((sides) => discreet(diffOf(sides, site.label))),
    sides({ id, path }) {
      const sides = allSides(guard, id).find((each) => each.path === path);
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
