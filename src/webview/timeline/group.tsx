import { needsAttention, RUN_NAMES, withReadsFolded, type Group } from '../../core/timeline';
import type { PanelState } from '../../protocol/panel/panel-messages';
import { visibleLine } from '../../text/visible-text';
import { useRemembered } from '../host';
import { Icon, Time } from '../parts';
import { useTimeline } from './channel';
import { ReadsRow, Row } from './rows';
import { Summary } from './summary';

export function RunGroup({ group: { run, receipts }, state }: { group: Group; state: PanelState }) {
  const ask = useTimeline();
  const [closed, setClosed] = useRemembered(`closed ${run.id}`);
  const agents = [...new Set(receipts.map(({ agent }) => visibleLine(agent)))].sort().join(', ');
  const name = `${agents}: ${RUN_NAMES[run.kind]}`;
  const context = { state, namesAgent: receipts.some(({ agent }) => agent !== receipts[0]!.agent) };
  const flagged = receipts.filter(needsAttention).length;
  const { summary } = state.timeline;
  // A stretch has no lasting id while only a part of it is on screen, so any of its receipts stands for it.
  const summaryId = run.kind === 'stretch' ? receipts[0]!.id : run.id;
  const shown = [run, ...receipts].some(({ id }) => id === summary?.id) ? summary : undefined;
  return (
    <div class="run" role="group" aria-label={name}>
      <div class="run-head">
        <h3>
          <button
            type="button"
            aria-expanded={!closed}
            title={name}
            onClick={() => setClosed(closed ? undefined : 'closed')}
          >
            <Icon name={closed ? 'chevron-right' : 'chevron-down'} />
            <strong>{agents}</strong>
            <span class="run-line">
              {RUN_NAMES[run.kind]} · <Time at={receipts[0]!.at} />
              {closed && flagged > 0 && ` · ${flagged} flagged`}
            </span>
          </button>
        </h3>
        <button
          type="button"
          class="link"
          aria-expanded={Boolean(shown)}
          onClick={() => ask({ type: 'showSummary', id: shown ? undefined : summaryId })}
        >
          Summary
        </button>
      </div>
      {shown && <Summary shown={shown} state={state} />}
      {!closed && (
        <ul>
          {withReadsFolded(receipts).map((row) =>
            row.length > 1 ? (
              <ReadsRow key={`reads ${row.at(-1)!.id}`} receipts={row} {...context} />
            ) : (
              <Row key={row[0]!.id} receipt={row[0]!} {...context} />
            ),
          )}
        </ul>
      )}
    </div>
  );
}
