import { NOTE_LIMIT } from '../core/panel-messages';
import type { PendingItem } from '../core/protocol';
import { visibleBlock, visibleLine } from '../core/visible-text';
import { BlastRadius } from './blast-radius';
import { Diff } from './diff';
import { EffectList } from './effects';
import { useGuard, useRemembered } from './host';
import { Button, Icon, Section, Time } from './parts';

const EFFECTS_SHOWN = 20;

export const Pending = ({ items }: { items: PendingItem[] }) => (
  <Section title="Waiting for review" count={items.length}>
    {items.length === 0 && <p class="muted inset">Nothing is waiting.</p>}
    {items.map((item) => (
      <Item key={item.id} item={item} />
    ))}
  </Section>
);

function Item({ item }: { item: PendingItem }) {
  const ask = useGuard();
  const { id, revision, command, effects, diffs, measurement } = item;
  const [note = '', setNote] = useRemembered(`note ${id}`);
  // The reason already words the deciding hazard, and a blast radius lists the files, contacts and gaps.
  const furtherEffects = effects.filter((effect) =>
    effect.kind === 'hazard'
      ? !item.reason.includes(effect.detail) && !(measurement && effect.hazard === 'partly-measured')
      : !measurement,
  );
  return (
    <article class="pending" aria-label={visibleLine(item.summary)}>
      <header>
        <Icon name={command === undefined ? 'edit' : 'terminal'} />
        <strong>{visibleLine(item.agent)}</strong>
        <Time at={item.at} />
      </header>
      <p>{visibleLine(item.reason)}</p>
      {command !== undefined && <pre class="command">{visibleBlock(command)}</pre>}
      {command !== undefined && <p class="muted">in {visibleLine(item.cwd ?? 'an unknown folder')}</p>}
      {(measurement || diffs.length === 0) && furtherEffects.length > 0 && (
        <EffectList effects={furtherEffects.slice(0, EFFECTS_SHOWN)} total={furtherEffects.length} />
      )}
      {measurement && <BlastRadius measurement={measurement} />}
      {diffs.map((diff) => (
        <Diff key={diff.path} diff={diff} onOpen={() => ask({ type: 'openDiff', id, path: diff.path })} />
      ))}
      {!item.waitingUntil && (
        <p class="muted">
          The agent has moved on. Approving {command === undefined ? 'applies the edit' : 'admits one retry'}.
        </p>
      )}
      <input
        type="text"
        aria-label="Note for the agent, sent with Reject"
        placeholder="Rejection note (optional)"
        maxLength={NOTE_LIMIT}
        value={note}
        onInput={(event) => setNote(event.currentTarget.value || undefined)}
      />
      <div class="actions">
        <Button kind="primary" onPress={() => ask({ type: 'approve', id, revision })}>
          Approve
        </Button>
        <Button onPress={() => ask({ type: 'reject', id, note })}>Reject</Button>
        {item.rememberable && (
          <Button onPress={() => ask({ type: 'approve', id, revision, remember: true })}>
            Approve and Remember
          </Button>
        )}
      </div>
    </article>
  );
}
