import type { PendingItem } from '../../protocol/guard-api';
import { grantText, HAS_RUN } from '../../text/review-text';
import { useNow } from '../parts';

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;

/** How long the agent will still wait, and what an approval does after that. */
export function Wait({ item }: { item: PendingItem }) {
  const { waitingUntil, appliesLate, staged, requests } = item;
  const clause = (who: string) =>
    waitingUntil && (
      <>
        {who} waits <Countdown until={waitingUntil} /> more.{' '}
      </>
    );
  if (requests)
    return (
      <p class="wait">
        {clause('The command')}
        {grantText(item)}
      </p>
    );
  if (staged)
    return (
      <p class="wait">
        {HAS_RUN} <span class="muted">{clause('The agent') || 'The agent has moved on.'}</span>
      </p>
    );
  const late = appliesLate ? 'applies the edit' : 'admits one retry';
  return waitingUntil ? (
    <p class="muted wait">
      {clause('The agent')}After that, approving {late}.
    </p>
  ) : (
    <p class="muted wait">The agent has moved on. Approving {late}.</p>
  );
}

function Countdown({ until }: { until: string }) {
  const seconds = Math.ceil((Date.parse(until) - useNow()) / 1000);
  return <strong role="timer">{clock(Math.max(seconds, 0))}</strong>;
}
