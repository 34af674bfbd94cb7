import type { Interception } from '../core/interception';
import { visibleLine } from '../core/visible-text';
import { send } from './host';
import { Button, Icon, Section } from './parts';

const STATES: Record<Interception['state'], { icon: string; words: string }> = {
  intercepted: { icon: 'shield', words: 'intercepted' },
  'not-intercepted': { icon: 'warning', words: 'not intercepted' },
  'not-installed': { icon: 'circle-slash', words: 'not installed' },
};

export function Agents({ interceptions, runActive }: { interceptions: Interception[]; runActive: boolean }) {
  const anyGuarded = interceptions.some(({ state }) => state === 'intercepted');
  return (
    <Section title="Agents">
      <div class="inset stack">
        {interceptions.map(({ id, name, state, detail }) => (
          <div key={id} class={`agent ${state}`} title={visibleLine(id)}>
            <Icon name={STATES[state].icon} />
            <div>
              {visibleLine(name)} <span class="muted">{STATES[state].words}</span>
              {detail && <p class="muted">{visibleLine(detail)}</p>}
            </div>
          </div>
        ))}
        {anyGuarded ? (
          <p class="muted">An intercepted extension's direct reads and child processes are unseen.</p>
        ) : (
          <p>
            {runActive
              ? 'No agent is intercepted. The guarded run checks writes only after they happen.'
              : 'No agent is guarded.'}
          </p>
        )}
        <Button kind={anyGuarded ? 'link' : 'primary'} onPress={() => send({ type: 'chooseExtensions' })}>
          Choose extensions
        </Button>
      </div>
    </Section>
  );
}
