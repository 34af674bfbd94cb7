import { useContext, useState } from 'preact/hooks';
import type { GuardStatus } from '../protocol/guard-api';
import { uploadNotice } from '../text/upload-text';
import { visibleBlock, visibleLine } from '../text/visible-text';
import { send, ShownSource, useGuard } from './host';
import { Banner, Button, useNow } from './parts';

export function SandboxBanners({ status: { fork, measuring, policy } }: { status: GuardStatus }) {
  return (
    <>
      {fork.state === 'unavailable' && (
        <NoSandbox cause={fork.cause} remedy={fork.remedy} remote={fork.remote} />
      )}
      {fork.remote && <Uploading url={policy.effective.daytona.url} />}
      {fork.state === 'off' && (
        <Banner tone="info" title="Not measuring">
          <p>
            Your policy has <code>fork.backend: off</code>. Commands that Firebreak cannot read run untried,
            and only their writes are checked, afterwards.
          </p>
        </Banner>
      )}
      {measuring.map((measurement) => (
        <Progress key={measurement.id} {...measurement} />
      ))}
    </>
  );
}

function Uploading({ url }: { url: string }) {
  const ask = useGuard();
  return (
    <Banner tone="info" icon="cloud-upload" title="Measuring in Daytona">
      <p class="lines">{visibleLine(uploadNotice(url))}</p>
      <div class="actions">
        <Button onPress={() => ask({ type: 'stopUploading' })}>Stop uploading</Button>
      </div>
    </Banner>
  );
}

function NoSandbox({ cause, remedy, remote }: { cause: string; remedy: string; remote?: boolean }) {
  const ask = useGuard();
  // The commands act on the person's own workspace and policy, which the demo must leave alone.
  const isDemo = useContext(ShownSource) === 'demo';
  const [confirming, setConfirming] = useState(false);
  const stopMeasuring = () => {
    setConfirming(false);
    ask({ type: 'stopMeasuring' });
  };
  return (
    <Banner tone="warning" title="No fork">
      <p>Commands that need measuring are blocked: {visibleLine(cause)}.</p>
      <p class="lines">{visibleBlock(remedy)}</p>
      {confirming ? (
        <>
          <p class="urgent">Run such commands without measuring, in every workspace?</p>
          <p>
            Their writes are still checked afterwards, but nothing stops them from reading secrets or using
            the network. This sets <code>fork.backend: off</code> in your policy.
          </p>
          <div class="actions" key="confirm">
            <Button onPress={stopMeasuring}>Confirm</Button>
            <Button onPress={() => setConfirming(false)}>Cancel</Button>
          </div>
        </>
      ) : (
        <div class="actions" key="offer">
          <Button kind="primary" onPress={() => ask({ type: 'probeFork' })}>
            Check again
          </Button>
          {!isDemo && (
            <Button onPress={() => send({ type: remote ? 'setDaytonaKey' : 'measureInDaytona' })}>
              {remote ? 'Set API key…' : 'Measure in Daytona…'}
            </Button>
          )}
          <Button onPress={() => setConfirming(true)}>Run without measuring</Button>
        </div>
      )}
    </Banner>
  );
}

function Progress({ id, agent, summary, startedAt, timeout }: GuardStatus['measuring'][number]) {
  const ask = useGuard();
  const used = Math.min(Math.max(Math.floor((useNow() - Date.parse(startedAt)) / 1000), 0), timeout);
  return (
    <Banner tone="info" icon="pulse" title="Measuring">
      <code class="lines">{visibleBlock(summary)}</code>
      <progress aria-label="Time used" value={used} max={timeout} />
      <div class="beside">
        {/* A screen reader would otherwise announce every second. */}
        <p class="muted" aria-live="off">
          {used} of {timeout} s · {visibleLine(agent)}
        </p>
        <Button onPress={() => ask({ type: 'cancelMeasurement', id })}>Cancel</Button>
      </div>
    </Banner>
  );
}
