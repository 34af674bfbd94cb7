import { randomUUID } from 'node:crypto';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import type { Notice } from '../../core/panel-messages';
import { ifPresent } from '../../platform/errors';
import { writeAtomically } from '../../platform/private-files';
import type { GuardLink } from '../guard-link';

/** Sets `fork.backend: off` in the user's policy. The page has had the person confirm it. */
export async function stopMeasuring(link: GuardLink): Promise<Notice | void> {
  // Loaded here so that the YAML parser does not delay activation.
  const { withForkOff } = await import('./fork-off');
  const { userFile } = (await link.call('status', {})).policy;
  // A link into a dotfiles folder stays a link.
  const file = ifPresent(() => realpathSync(userFile)) ?? userFile;

  // Unreported, the write would look like tampering during a guarded run.
  const id = randomUUID();
  await link.call('beginActivity', {
    id,
    activity: { kind: 'files', paths: [...new Set([userFile, file])] },
  });
  try {
    const content = ifPresent(() => readFileSync(file)) ?? Buffer.from('version: 1\n');
    writeAtomically(
      file,
      withForkOff(content),
      ifPresent(() => statSync(file).mode & 0o777),
    );
  } finally {
    await link.call('endActivity', { id });
  }

  if ((await link.call('status', {})).fork.state === 'off') return;
  const text = `${userFile} now has fork.backend: off, but a policy error or this workspace's policy overrides it.`;
  return { tone: 'warning', title: 'Measuring is still on', text };
}
