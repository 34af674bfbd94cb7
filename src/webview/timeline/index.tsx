import { grouped, narrows } from '../../core/timeline';
import type { PanelState } from '../../protocol/panel/panel-messages';
import type { TimelineState } from '../../protocol/panel/timeline-messages';
import { counted } from '../../text/storage-text';
import { visibleLine } from '../../text/visible-text';
import { send } from '../host';
import { Button, Section } from '../parts';
import { useTimeline } from './channel';
import { Filters } from './filters';
import { RunGroup } from './group';

function matchesText({ searching, receipts, moreReceipts, receiptsFailure }: TimelineState): string {
  if (searching) return 'Searching…';
  if (receiptsFailure) return '';
  if (receipts.length === 0) return 'No receipt matches.';
  return `${moreReceipts ? 'The newest ' : ''}${counted(receipts.length, 'matching receipt')}`;
}

export function Timeline({ state }: { state: PanelState }) {
  const { timeline } = state;
  const { receipts, moreReceipts, receiptsFailure, filter } = timeline;
  const ask = useTimeline();
  const isNarrowed = narrows(filter);
  const isEmpty = receipts.length === 0 && !isNarrowed;
  return (
    <Section title="Receipts">
      {!isEmpty && <Filters timeline={timeline} />}
      <p class="muted matches" role="status">
        {isNarrowed && matchesText(timeline)}
      </p>
      {grouped(receipts).map((group) => (
        <RunGroup key={group.run.id} group={group} state={state} />
      ))}
      {receiptsFailure && (
        <p class="inset" role="alert">
          The receipts could not be read: {visibleLine(receiptsFailure)}
        </p>
      )}
      {isEmpty && !receiptsFailure && (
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
