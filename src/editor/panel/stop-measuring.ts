import type { Notice } from '../../protocol/panel/panel-messages';
import type { GuardLink } from '../guard-link';

/** Sets `fork.backend: off` in the user's policy. The page has had the person confirm it. */
export async function stopMeasuring(link: GuardLink): Promise<Notice | void> {
  const { effective, userFile } = await link.call('setPolicy', { key: 'fork.backend', value: 'off' });
  if (effective.fork.backend === 'off') return;
  const text = `${userFile} now has fork.backend: off, but a policy error or this workspace's policy overrides it.`;
  return { tone: 'warning', title: 'Measuring is still on', text };
}
