import type { GuardStatus, PolicyStatus } from '../protocol/guard-api';
import type { Connection, PanelState } from '../protocol/panel/panel-messages';
import { visibleBlock, visibleLine } from '../text/visible-text';
import { send, useGuard } from './host';
import { Banner, Button, Time } from './parts';
import { SandboxBanners } from './sandbox-banners';
import { CheckpointBanner } from './storage';

export function Banners({ state: { connection, demo, questions, notice } }: { state: PanelState }) {
  return (
    <>
      {demo && <DemoBanner demo={demo} />}
      {connection.kind === 'up' ? (
        <>
          <StatusBanners status={connection.status} />
          <CheckpointBanner checkpoints={connection.status.checkpoints} />
          <SandboxBanners status={connection.status} />
        </>
      ) : (
        <ConnectionBanner connection={connection} />
      )}
      {(notice || questions.length > 0) && (
        <div class="in-view">
          {questions.map(({ id, text }) => (
            <Banner key={id} tone="warning" icon="question" title="Did you ask for this?">
              <p class="lines">{visibleBlock(text)}</p>
              <div class="actions">
                <Button kind="primary" onPress={() => send({ type: 'answer', id, confirmed: true })}>
                  Confirm
                </Button>
                <Button onPress={() => send({ type: 'answer', id, confirmed: false })}>Cancel</Button>
              </div>
            </Banner>
          ))}
          {notice && (
            <Banner tone={notice.tone} title={notice.title}>
              <p class="lines">{visibleBlock(notice.text)}</p>
              <Button onPress={() => send({ type: 'dismissNotice' })}>Dismiss</Button>
            </Banner>
          )}
        </div>
      )}
    </>
  );
}

function ConnectionBanner({ connection }: { connection: Exclude<Connection, { kind: 'up' }> }) {
  if (connection.kind === 'starting') return <Banner tone="info" icon="loading" title="Starting the guard" />;
  const down = connection.kind === 'down';
  return (
    <Banner tone={down ? 'error' : 'warning'} title={down ? 'The guard is down' : 'Not guarding'}>
      <p>{visibleLine(connection.cause)}</p>
      {down ? (
        <p>Guarded actions are refused until it is back. It restarts by itself.</p>
      ) : (
        <div class="actions">
          <Button kind="primary" onPress={() => send({ type: 'openFolder' })}>
            Open Folder
          </Button>
          <Button onPress={() => send({ type: 'runDemo' })}>Run Demo</Button>
        </div>
      )}
    </Banner>
  );
}

function StatusBanners({ status: { policy, holds, run } }: { status: GuardStatus }) {
  const ask = useGuard();
  return (
    <>
      {policy.effective.mode === 'observe' && (
        <Banner tone="warning" icon="eye" title="Observe only">
          <p>
            <strong>Firebreak is not stopping your agents.</strong> It records what it would have stopped, and
            refuses only tampering and what it cannot judge.
          </p>
          <Button kind="primary" onPress={() => ask({ type: 'enforce' })}>
            Enforce again
          </Button>
        </Banner>
      )}
      <PolicyBanners policy={policy} />
      {holds.map(({ agent, reason }) => (
        <Banner
          key={agent}
          tone="error"
          icon="debug-pause"
          title={`${agent === '*' ? 'Every agent' : visibleLine(agent)} is held`}
        >
          <p>{visibleLine(reason)}</p>
          <p>Writes and commands are refused until you release the hold.</p>
          <Button kind="primary" onPress={() => ask({ type: 'release', agent })}>
            Release
          </Button>
        </Banner>
      ))}
      {run && (
        <Banner tone="info" icon="shield" title="Guarded run">
          <div class="beside">
            <p>
              {run.scope.length ? <code>{visibleLine(run.scope.join(', '))}</code> : 'Whole workspace'}, since{' '}
              <Time at={run.startedAt} />
              {run.startedBy === 'agent' && ' (automatic)'}
            </p>
            <Button onPress={() => ask({ type: 'endRun' })}>End</Button>
          </div>
        </Banner>
      )}
    </>
  );
}

const shortName = (file: string): string => visibleLine(file.split(/[\\/]/).slice(-2).join('/'));

function PolicyBanners({ policy: { problems, unaccepted } }: { policy: PolicyStatus }) {
  const ask = useGuard();
  return (
    <>
      {problems.length > 0 && (
        <Banner tone="error" title="Policy error">
          <p>Writes are closed until it is fixed.</p>
          {problems.map(({ file, line, message }) => (
            <p>
              <Button kind="link" onPress={() => ask({ type: 'openPolicyFile', file, line })}>
                {shortName(file)}:{line}
              </Button>{' '}
              {visibleLine(message)}
            </p>
          ))}
        </Banner>
      )}
      {unaccepted.map(({ file, digest, loosens }) => (
        <Banner key={digest} tone="warning" title="This workspace asks for a looser policy">
          <p>
            These parts of{' '}
            <Button kind="link" onPress={() => ask({ type: 'openPolicyFile', file, line: 1 })}>
              {shortName(file)}
            </Button>{' '}
            apply only if you accept them:
          </p>
          <ul class="bullets">
            {loosens.map((part) => (
              <li>{visibleLine(part)}</li>
            ))}
          </ul>
          <Button onPress={() => ask({ type: 'acceptPolicy', file, digest })}>Accept</Button>
        </Banner>
      ))}
    </>
  );
}

function DemoBanner({ demo }: { demo: NonNullable<PanelState['demo']> }) {
  const { text, waiting } = demo.workspace;
  return (
    <Banner tone={demo.failure ? 'error' : 'info'} icon="beaker" title="Demo">
      <p>A scripted agent in a throwaway repository. Your files are not touched.</p>
      <ol class="bullets">
        {demo.steps.map((step) => (
          <li>{step}</li>
        ))}
      </ol>
      {demo.failure ? (
        <p>The demo stopped: {visibleLine(demo.failure)}</p>
      ) : (
        <p>{demo.finished ? 'Finished. Try the review, or open a receipt.' : 'Running…'}</p>
      )}
      <p class={waiting ? 'urgent' : 'muted'}>
        Your workspace: {text}.{waiting > 0 && ' Close the demo to review.'}
      </p>
      <Button onPress={() => send({ type: 'closeDemo' })}>Close demo</Button>
    </Banner>
  );
}
