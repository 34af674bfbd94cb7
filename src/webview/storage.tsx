import type { CheckpointStatus } from '../core/checkpoint-status';
import { progressText, unstoredText, usageText } from '../text/storage-text';
import { visibleLine } from '../text/visible-text';
import { useGuard } from './host';
import { Banner, Button, Section } from './parts';

export function CheckpointBanner({ checkpoints }: { checkpoints: CheckpointStatus }) {
  if (checkpoints.failure)
    return (
      <Banner tone="warning" title="The last checkpoint failed">
        <p>{visibleLine(checkpoints.failure)}</p>
      </Banner>
    );
  if (checkpoints.state !== 'taking') return null;
  return (
    <Banner tone="info" icon="loading" title="Taking the first checkpoint">
      <p>{progressText(checkpoints)}</p>
    </Banner>
  );
}

export function Storage({ checkpoints }: { checkpoints: CheckpointStatus }) {
  const ask = useGuard();
  return (
    <Section title="Storage">
      <p class="muted inset">
        {usageText(checkpoints)}{' '}
        <Button kind="link" onPress={() => ask({ type: 'collectGarbage' })}>
          Clean up
        </Button>
      </p>
      {checkpoints.unstored > 0 && <p class="inset">{unstoredText(checkpoints)}</p>}
    </Section>
  );
}
