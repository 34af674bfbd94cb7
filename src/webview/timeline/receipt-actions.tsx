import type { Receipt } from '../../core/receipt';
import type { PanelState } from '../../protocol/panel/panel-messages';
import { visibleLine } from '../../text/visible-text';
import { Diff } from '../diff';
import { useGuard } from '../host';
import { Button } from '../parts';
import { useTimeline } from './channel';

interface Props {
  receipt: Receipt;
  state: PanelState;
}

export function ReceiptDiffs({ receipt: { id, changeSet, measurement }, state }: Props) {
  const { receiptDiffs } = state.timeline;
  const show = useTimeline();
  const ask = useGuard();
  if (!changeSet && !measurement?.diffs) return null;
  const shown = receiptDiffs?.id === id ? receiptDiffs : undefined;
  return (
    <>
      <p>
        <Button kind="link" onPress={() => show({ type: 'showDiffs', id: shown ? undefined : id })}>
          {shown ? 'Hide diffs' : 'Show diffs'}
        </Button>
      </p>
      {shown?.diffs.map((diff) => (
        <Diff key={diff.path} diff={diff} onOpen={() => ask({ type: 'openDiff', id, path: diff.path })} />
      ))}
      {shown?.note && <p class="muted">{visibleLine(shown.note)}</p>}
    </>
  );
}

export function TrustOffer({ receipt: { id, at, trust, outcome }, state: { connection } }: Props) {
  const ask = useGuard();
  if (!trust || outcome !== 'prevented' || connection.kind !== 'up') return null;
  // An approval older than the receipt had lapsed, or it would not have been prevented.
  if (connection.status.remembered.some((command) => command.key === trust.key && command.at >= at))
    return <p class="muted">Trusted: the agent can try it again.</p>;
  return (
    <div class="stack">
      <Button onPress={() => ask({ type: 'trust', id })}>
        {trust.summary ? 'Always allow' : 'Trust this command'}
      </Button>
      <p class="muted">
        {trust.summary
          ? `In this workspace, any command may then do this: ${visibleLine(trust.summary)}.`
          : 'From now on it is not tried first, and gets the network and your credentials.'}
      </p>
    </div>
  );
}
