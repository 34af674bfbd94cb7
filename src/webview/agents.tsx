import { HEALTH_WORDS, type AgentHealth } from '../protocol/panel/agent-health';
import type { Interception } from '../protocol/panel/interception';
import type { PanelState } from '../protocol/panel/panel-messages';
import { visibleLine } from '../text/visible-text';
import { send } from './host';
import { Button, Fold, Icon, Section, Time } from './parts';

const STATES: Record<Interception['state'], { icon: string; words: string }> = {
  intercepted: { icon: 'shield', words: 'intercepted' },
  'not-intercepted': { icon: 'warning', words: 'not intercepted' },
  'not-installed': { icon: 'circle-slash', words: 'not installed' },
};

const HEALTH_ICONS: Record<AgentHealth['state'], string> = {
  connected: 'shield',
  'not-connected': 'debug-disconnect',
  'not-firing': 'warning',
};

function wrappingTitle({ id, wrapping }: AgentHealth): string {
  if (wrapping?.state !== 'on') return 'Commands are not wrapped';
  return id === 'copilot' ? 'Commands are wrapped in its CLI only' : 'Commands are wrapped';
}

function HookAgent({ health }: { health: AgentHealth }) {
  const { name, state, problems, lastHeard, blindSpots, wrapping } = health;
  return (
    <div class={`agent ${state}`}>
      <Icon name={HEALTH_ICONS[state]} />
      <div>
        {name} <span class="muted">{HEALTH_WORDS[state]}</span>
        {problems.map((problem) => (
          <p key={problem}>{visibleLine(problem)}</p>
        ))}
        {wrapping?.state === 'upgradable' && (
          <p>
            {wrapping.note}{' '}
            <Button kind="link" onPress={() => send({ type: 'connectAgents' })}>
              Upgrade
            </Button>
          </p>
        )}
        {state !== 'not-connected' && (
          <div class="muted">
            <p>{lastHeard ? ['Last heard from ', <Time at={lastHeard} />] : 'Not heard from yet'}</p>
            {wrapping && wrapping.state !== 'upgradable' && (
              <Fold title={wrappingTitle(health)}>
                <p>{visibleLine(wrapping.note)}</p>
              </Fold>
            )}
            <Fold title={`Blind spots (${blindSpots.length})`}>
              <ul>
                {blindSpots.map((spot) => (
                  <li key={spot}>{spot}</li>
                ))}
              </ul>
            </Fold>
          </div>
        )}
      </div>
    </div>
  );
}

export function Agents({ state, runActive }: { state: PanelState; runActive: boolean }) {
  const { interceptions, hookAgents, unguardedExtensions } = state;
  const anyIntercepted = interceptions.some(({ state }) => state === 'intercepted');
  const anyGuarded = anyIntercepted || hookAgents.some(({ state }) => state === 'connected');
  return (
    <Section title="Agents">
      <div class="inset stack">
        {hookAgents.map((health) => (
          <HookAgent key={health.id} health={health} />
        ))}
        {unguardedExtensions.map((name) => (
          <div key={name} class="agent not-connected">
            <Icon name={HEALTH_ICONS['not-connected']} />
            <div>
              {name} <span class="muted">{HEALTH_WORDS['not-connected']}</span>
            </div>
          </div>
        ))}
        {interceptions.map(({ id, name, state, detail }) => (
          <div key={id} class={`agent ${state}`} title={visibleLine(id)}>
            <Icon name={STATES[state].icon} />
            <div>
              {visibleLine(name)} <span class="muted">{STATES[state].words}</span>
              {detail && <p class="muted">{visibleLine(detail)}</p>}
            </div>
          </div>
        ))}
        {anyIntercepted && (
          <p class="muted">An intercepted extension's direct reads and child processes are unseen.</p>
        )}
        {!anyGuarded && (
          <p>
            {runActive
              ? 'No agent is connected. The guarded run checks writes only after they happen.'
              : 'No agent is guarded.'}
          </p>
        )}
        <div class="links">
          <Button kind={anyGuarded ? 'link' : 'primary'} onPress={() => send({ type: 'connectAgents' })}>
            Connect agents
          </Button>
          <Button kind="link" onPress={() => send({ type: 'chooseExtensions' })}>
            Choose extensions
          </Button>
        </div>
      </div>
    </Section>
  );
}
