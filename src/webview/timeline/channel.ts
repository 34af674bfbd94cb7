import { useContext } from 'preact/hooks';
import type { TimelineRequest } from '../../protocol/panel/timeline-messages';
import { send, ShownSource } from '../host';

/** Sends requests about the timeline that is on screen. */
export function useTimeline(): (request: TimelineRequest) => void {
  const source = useContext(ShownSource);
  return (request) => send({ type: 'timeline', source, request });
}
