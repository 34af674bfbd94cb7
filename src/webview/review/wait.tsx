import type { PendingItem } from '../../protocol/guard-api';
import { useNow } from '../parts';

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;

/** How long the agent will still wait, and what an approval does after that. */
export function Wait({ item: { waitingUntil, appliesLate } }: { item: PendingItem }) {
  const late = appliesLate ? 'applies the edit' : 'admits one retry';
  return waitingUntil ? (
    <p class="muted wait">
      The agent waits <Countdown until={waitingUntil} /> more. After that, approving {late}.
    </p>
  ) : (
    <p class="muted wait">The agent has moved on. Approving {late}.</p>
  );
}

function Countdown({ until }: { until: string }) {
  const seconds = Math.ceil((Date.parse(until) - useNow()) / 1000);
  return <strong role="timer">{clock(Math.max(seconds, 0))}</strong>;
}
