import type { PanelState } from '../../core/panel-messages';
import type { Outcome, Receipt } from '../../core/receipt';
import { visibleLine } from '../../core/visible-text';
import { Chain } from './chain';
import { send, useRemembered } from '../host';
import { Button, Icon, Section, Time } from '../parts';
import { useTimeline } from './channel';

const OUTCOMES: Record<Outcome, { icon: string; word: string }> = {
  kept: { icon: 'pass', word: 'Kept' },
  prevented: { icon: 'circle-slash', word: 'Prevented' },
  'awaiting-review': { icon: 'watch', word: 'Waiting' },
  restored: { icon: 'discard', word: 'Restored' },
  held: { icon: 'debug-pause', word: 'Held' },
};

function glossOf({ outcome, dispatch, kind, learnt, unchecked }: Receipt): string | undefined {
  if (unchecked) return 'not checked';
  const ranUnmeasured = kind === 'command' && dispatch && learnt === 'not-measured';
  if (outcome === 'restored') return ranUnmeasured ? 'not measured, repaired' : 'ran, then repaired';
  if (ranUnmeasured) return 'not measured';
  if (outcome === 'prevented' && !dispatch && kind !== 'direct') return 'never ran';
}

export function Timeline({ state }: { state: PanelState }) {
  const { receipts, moreReceipts, receiptsFailure } = state.timeline;
  const ask = useTimeline();
  return (
    <Section title="Receipts">
      <ul>
        {receipts.map((receipt) => (
          <Row key={receipt.id} receipt={receipt} state={state} />
        ))}
      </ul>
      {receiptsFailure && (
        <p class="inset" role="alert">
          The receipts could not be read: {visibleLine(receiptsFailure)}
        </p>
      )}
      {!receipts.length && !receiptsFailure && (
        <p class="muted inset">
          Each action of a guarded agent leaves a receipt here.{' '}
          {!state.demo && (
            <Button kind="link" onPress={() => send({ type: 'runDemo' })}>
              Run the demo
            </Button>
          )}
        </p>
      )}
      {moreReceipts && (
        <p class="inset">
          <Button kind="link" onPress={() => ask({ type: 'showMore' })}>
            Show more
          </Button>
        </p>
      )}
    </Section>
  );
}

function Row({ receipt, state }: { receipt: Receipt; state: PanelState }) {
  const [open, setOpen] = useRemembered(`open ${receipt.id}`);
  const { icon, word } = OUTCOMES[receipt.outcome];
  const gloss = glossOf(receipt);
  return (
    <li class={`receipt ${receipt.outcome}`}>
      <button
        type="button"
        class="row"
        aria-expanded={Boolean(open)}
        title={`${visibleLine(receipt.agent)}: ${visibleLine(receipt.summary)}`}
        onClick={() => setOpen(open ? undefined : 'open')}
      >
        <Icon name={icon} />
        <span class="summary">{visibleLine(receipt.summary)}</span>
        <Time at={receipt.at} />
        <span class="byline">
          <strong>{word}</strong>
          {gloss && `: ${gloss}`} · {visibleLine(receipt.agent)}
        </span>
      </button>
      {open && <Chain receipt={receipt} state={state} />}
    </li>
  );
}
