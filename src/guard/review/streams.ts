import { isOnlyObserved } from '../../core/policy/firewall';
import type { Proposal } from '../../core/proposal';
import type { Receipt } from '../../core/receipt';
import type { Assessment } from '../contracts';
import type { OpenActions } from '../state/open-actions';
import type { Verifier } from '../verify/verifier';
import type { ReviewQueue } from './review-queue';

const MAX_STREAMS = 1000;

interface Stream {
  id: string;
  refusal?: Receipt;
}

const keyOf = ({ agent, stream }: Proposal) =>
  stream === undefined ? undefined : JSON.stringify([agent, stream]);

/** Folds the chunks of a streamed edit into one receipt. Each chunk is still judged by itself. */
export class Streams {
  private readonly streams = new Map<string | undefined, Stream>();

  constructor(
    private readonly actions: OpenActions,
    private readonly queue: ReviewQueue,
    private readonly verifier: Verifier,
  ) {}

  /** The receipt that this chunk continues, or the refusal that already stands for its stream. */
  async follow({ proposal, decision, plan, terms }: Assessment): Promise<Partial<Stream>> {
    const stream = this.streams.get(keyOf(proposal));
    if (!stream) return {};
    if (stream.refusal && (stream.refusal.review || decision.verdict === 'BLOCK')) return stream;
    const open = this.actions.get(stream.id)?.edit;
    if (!open) return this.queue.get(stream.id) ? { id: stream.id } : {};
    const continues =
      (decision.verdict === 'ALLOW' || isOnlyObserved(decision, terms.policy)) &&
      plan?.changes.every((change) => open.paths.includes(change.path));
    if (continues) return { id: stream.id };
    // The chunks so far have landed, and keep a receipt of their own.
    await this.verifier.finish(stream.id, {});
    return {};
  }

  note(proposal: Proposal, id: string): void {
    const key = keyOf(proposal);
    if (key !== undefined) this.streams.set(key, { id });
    if (this.streams.size > MAX_STREAMS) this.streams.delete(this.streams.keys().next().value);
  }

  /** Later chunks of this receipt's stream get the same answer. */
  refuse(receipt: Receipt): Receipt {
    for (const stream of this.streams.values()) if (stream.id === receipt.id) stream.refusal = receipt;
    return receipt;
  }
}
