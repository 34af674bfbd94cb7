import type { Outcome, Receipt } from '../../core/receipt';
import { howItRan, needsAttention, wouldHave } from '../../core/timeline';
import type { PanelState } from '../../protocol/panel/panel-messages';
import { counted } from '../../text/storage-text';
import { OUTCOME_WORDS } from '../../text/timeline-export';
import { visibleLine } from '../../text/visible-text';
import { useRemembered } from '../host';
import { Icon, Time } from '../parts';
import { Chain } from './chain';

const ICONS: Record<Outcome, string> = {
  kept: 'pass',
  prevented: 'circle-slash',
  'awaiting-review': 'watch',
  restored: 'discard',
  held: 'debug-pause',
};

function glossOf(receipt: Receipt): string | undefined {
  const { outcome, dispatch, kind, learnt, unchecked, review, refused } = receipt;
  if (unchecked) return 'not checked';
  const unenforced = wouldHave(receipt);
  if (unenforced) return unenforced;
  if (review?.only) return `only ${counted(review.only.length, 'file')} approved`;
  const ran =
    howItRan(receipt) ??
    (kind === 'command' && dispatch && learnt === 'not-measured' ? 'not measured' : undefined);
  const refusals = refused?.length ? `; ${refused.length} refused` : '';
  if (outcome === 'restored') return `${ran ?? 'ran'}, then repaired${refusals}`;
  return ran && `${ran}${refusals}`;
}

interface Context {
  state: PanelState;
  /** Set where the group's heading names several agents. */
  namesAgent: boolean;
}

export function Row({ receipt, state, namesAgent }: Context & { receipt: Receipt }) {
  const [open, setOpen] = useRemembered(`open ${receipt.id}`);
  const { outcome } = receipt;
  const gloss = glossOf(receipt);
  const unenforced = wouldHave(receipt);
  const classes = ['receipt', outcome, needsAttention(receipt) && 'flagged', unenforced && 'unenforced'];
  return (
    <li class={classes.filter(Boolean).join(' ')}>
      <button
        type="button"
        class="row"
        aria-expanded={Boolean(open)}
        title={`${visibleLine(receipt.agent)}: ${visibleLine(receipt.summary)}`}
        onClick={() => setOpen(open ? undefined : 'open')}
      >
        <Icon name={unenforced ? 'eye' : ICONS[outcome]} />
        <span class="summary">{visibleLine(receipt.summary)}</span>
        <Time at={receipt.at} />
        <span class="byline">
          <strong>{OUTCOME_WORDS[outcome]}</strong>
          {gloss && `: ${gloss}`}
          {namesAgent && ` · ${visibleLine(receipt.agent)}`}
        </span>
      </button>
      {open && <Chain receipt={receipt} state={state} />}
    </li>
  );
}

export function ReadsRow({ receipts, ...context }: Context & { receipts: Receipt[] }) {
  const [open, setOpen] = useRemembered(`reads ${receipts.at(-1)!.id}`);
  return (
    <li class="reads">
      <button
        type="button"
        class="row"
        aria-expanded={Boolean(open)}
        onClick={() => setOpen(open ? undefined : 'open')}
      >
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        <span class="summary">{counted(receipts.length, 'read')}</span>
        <Time at={receipts[0]!.at} />
      </button>
      {open && (
        <ul>
          {receipts.map((receipt) => (
            <Row key={receipt.id} receipt={receipt} {...context} />
          ))}
        </ul>
      )}
    </li>
  );
}
