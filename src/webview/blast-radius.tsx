import type { Measurement } from '../core/measurement';
import { visibleBlock, visibleLine } from '../text/visible-text';
import { TextList } from './effects';
import { Fold } from './parts';

const FILE_GROUPS = ['created', 'modified', 'deleted'] as const;
/** Longer lists of files start folded. */
const SHORT_LIST = 5;

function ending({ exitCode, durationMs }: Measurement, isStaged: boolean): string {
  const seconds = `${Math.max(durationMs / 1000, 0.1).toFixed(1)} s`;
  const unfinished = isStaged ? 'still running' : 'stopped';
  return `${exitCode === undefined ? unfinished : `exit ${exitCode}`} after ${seconds}`;
}

/** What a command did in a trial, or in its one staged run, the most alarming part first. */
export function BlastRadius({ measurement, isStaged }: { measurement: Measurement; isStaged: boolean }) {
  const { counts, attempts, network } = measurement;
  const changed = FILE_GROUPS.filter((group) => counts[group] > 0);
  const attempted = (reads: boolean) =>
    attempts
      .filter(({ operation }) => (operation === 'read') === reads)
      .map(({ operation, path }) => `${operation} ${path}`);
  return (
    <div class="radius" role="group" aria-label="Blast radius">
      <p class="muted">
        {isStaged ? 'Ran in the sandbox' : 'Tried in a fork'}: {ending(measurement, isStaged)}
      </p>
      <Findings title="Measured only in part" entries={measurement.gaps} />
      <Findings title="Secrets it tried to send" entries={measurement.secretsSent} />
      <Findings
        title={isStaged ? 'Credentials read, as stand-ins' : 'Secrets read'}
        entries={measurement.secretsRead}
      />
      {network.length > 0 && (
        <div class="finding">
          <strong>Network attempts</strong>
          {network.map((attempt) => (
            <NetworkAttempt {...attempt} />
          ))}
          <p class="muted">Nothing left the fork.</p>
        </div>
      )}
      <Findings title="Attempted writes" entries={attempted(false)} />
      <Findings title="Attempted reads" entries={attempted(true)} />
      {changed.map((group) => (
        <Fold key={group} title={`${counts[group]} ${group}`} startsOpen={counts[group] <= SHORT_LIST}>
          <TextList entries={measurement[group]} total={counts[group]} />
        </Fold>
      ))}
      {changed.length === 0 && <p>No files changed.</p>}
      {counts.scratch > 0 && <p class="muted">Scratch among these: {counts.scratch}</p>}
    </div>
  );
}

export const Findings = ({ title, entries }: { title: string; entries: string[] }) =>
  entries.length === 0 ? null : (
    <div class="finding">
      <strong>{title}</strong>
      <TextList entries={entries} />
    </div>
  );

function NetworkAttempt({ host, port, protocol, sent }: Measurement['network'][number]) {
  const name = port && host.includes(':') ? `[${host}]` : host;
  const title = visibleLine(`${name}${port ? `:${port}` : ''} (${protocol})`);
  if (!sent) return <p>{title}</p>;
  return (
    <Fold title={title}>
      <pre class="command">{visibleBlock(sent.replaceAll('\r\n', '\n'))}</pre>
    </Fold>
  );
}
