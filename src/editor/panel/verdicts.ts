import { messageOf } from '../../platform/errors';
import type { ReviewResult } from '../../protocol/guard-api';
import type { Approval, Notice } from '../../protocol/panel/panel-messages';
import { visibleLine } from '../../text/visible-text';
import type { GuardLink } from '../guard-link';

export async function approveOne(
  link: GuardLink,
  approval: Approval & { remember?: boolean; always?: boolean },
): Promise<Notice | void> {
  const { id, revision, paths, remember, always } = approval;
  const { result, message } = await link.call('approve', { id, revision, paths, remember, always });
  if (result === 'approved') return;
  return {
    tone: 'warning',
    title: result === 'stale' ? 'That approval was stale' : 'Not approved',
    text: message,
  };
}

export const approveSeveral = (link: GuardLink, approvals: Approval[]): Promise<Notice | void> =>
  decideEach(link, approvals, 'approved', async (approval) =>
    approval.paths?.length === 0
      ? { result: 'stale', message: 'None of its files is ticked.' }
      : link.call('approve', approval),
  );

export const rejectSeveral = (link: GuardLink, ids: string[], note?: string): Promise<Notice | void> =>
  decideEach(
    link,
    ids.map((id) => ({ id, note })),
    'rejected',
    (rejection) => link.call('reject', rejection),
  );

/** One item that fails does not stop the rest. The notice names each that did. */
async function decideEach<Request extends { id: string }>(
  link: GuardLink,
  requests: Request[],
  wanted: ReviewResult['result'],
  decide: (request: Request) => Promise<ReviewResult>,
): Promise<Notice | void> {
  const { pending } = await link.call('status', {});
  const failures: string[] = [];
  for (const request of requests) {
    const failure = await decide(request).then(
      ({ result, message }) => (result === wanted ? undefined : message),
      messageOf,
    );
    const summary = pending.find(({ id }) => id === request.id)?.summary ?? 'One item';
    if (failure !== undefined) failures.push(visibleLine(`${summary}: ${failure}`));
  }
  if (failures.length === 0) return;
  const title = `${requests.length - failures.length} of ${requests.length} ${wanted}`;
  return { tone: 'warning', title, text: failures.join('\n\n') };
}
