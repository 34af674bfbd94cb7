import { HEALTH_WORDS, type AgentHealth } from '../protocol/panel/agent-health';
import { ACTIVITIES, type AgentCoverage, type CoverageLevel } from '../protocol/panel/coverage';
import type { Interception } from '../protocol/panel/interception';
import type { PanelState } from '../protocol/panel/panel-messages';
import { INTERCEPTOR_BLIND_SPOTS } from '../text/coverage-text';
import { visibleLine } from '../text/visible-text';
import { send } from './host';
import { Button, Fold, Icon, Section, Time } from './parts';

const STATES: Record<Interception['state'] | 'not-connected', { icon: string; words: string }> = {
  'not-connected': { icon: 'debug-disconnect', words: HEALTH_WORDS['not-connected'] },
  intercepted: { icon: 'shield', words: 'intercepted' },
  'not-intercepted': { icon: 'warning', words: 'not intercepted' },
  'not-installed': { icon: 'circle-slash', words: 'not installed' },
};

const HEALTH_ICONS: Record<AgentHealth['state'], string> = {
  connected: 'shield',
  'not-connected': 'debug-disconnect',
  'not-firing': 'warning',
};

const MEANINGS: Record<CoverageLevel, string> = {
  confined: 'Judged first, and run in the sandbox where that is not enough',
  watched: 'Judged first. Where that is not enough, they run with no sandbox and are checked afterwards',
  checked: 'Judged before they happen',
  unseen: 'Firebreak is not asked before they happen',
};

function Coverage({ coverage }: { coverage: AgentCoverage }) {
  return (
    <dl class={coverage.isSetUp ? 'coverage set-up' : 'coverage'}>
      {ACTIVITIES.map((activity) => (
        <div key={activity} class={coverage[activity]} title={MEANINGS[coverage[activity]]}>
          <dt>{activity}</dt>
          <dd>{coverage[activity]}</dd>
        </div>
      ))}
    </dl>
  );
}

function BlindSpots({ spots }: { spots: readonly string[] }) {
  return (
    <Fold title={`Blind spots (${spots.length})`}>
      <ul>
        {spots.map((spot) => (
          <li key={spot}>{spot}</li>
        ))}
      </ul>
    </Fold>
  );
}

function wrappingTitle({ id, wrapping }: AgentHealth): string {
  if (wrapping?.state !== 'on') return 'Commands are not wrapped';
  return id === 'copilot' ? 'Commands are wrapped, with limits' : 'Commands are wrapped';
}

function HookAgent({ health, coverage }: { health: AgentHealth; coverage: AgentCoverage }) {
  const { name, state, problems, lastHeard, blindSpots, wrapping } = health;
  const upgrade = wrapping?.state === 'upgradable' ? wrapping.note : health.upgrade;
  // One that is only listed for the interceptor is as much a gap as one whose hooks will not run.
  const look = state === 'not-connected' && coverage.isSetUp ? 'not-firing' : state;
  return (
    <div class={`agent ${look}`}>
      <Icon name={HEALTH_ICONS[look]} />
      <div>
        {name} <span class="muted">{HEALTH_WORDS[state]}</span>
        <Coverage coverage={coverage} />
        {state === 'not-connected' && coverage.cause && <p>{coverage.cause}</p>}
        {problems.map((problem) => (
          <p key={problem}>{visibleLine(problem)}</p>
        ))}
        {upgrade && (
          <p>
            {visibleLine(upgrade)}{' '}
            <Button kind="link" onPress={() => send({ type: 'connectAgents' })}>
              Reconnect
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
            <BlindSpots spots={blindSpots} />
          </div>
        )}
      </div>
    </div>
  );
}

const isSeen = ({ edits, commands }: AgentCoverage): boolean => edits !== 'unseen' && commands !== 'unseen';

function Extension({ coverage, interception }: { coverage?: AgentCoverage; interception?: Interception }) {
  const { id = '', name = '' } = coverage ?? interception ?? {};
  const detail = interception?.detail;
  const state = !coverage
    ? 'not-installed'
    : !coverage.isSetUp
      ? 'not-connected'
      : isSeen(coverage)
        ? 'intercepted'
        : 'not-intercepted';
  return (
    <div class={`agent ${state}`} title={visibleLine(id)}>
      <Icon name={STATES[state].icon} />
      <div>
        {visibleLine(name)}{' '}
        <span class="muted">{interception?.unwrapped ? 'partly intercepted' : STATES[state].words}</span>
        {coverage && <Coverage coverage={coverage} />}
        {coverage?.cause && <p>{visibleLine(coverage.cause)}</p>}
        {detail && detail !== coverage?.cause && <p class="muted">{visibleLine(detail)}</p>}
        {state === 'intercepted' && (
          <div class="muted">
            <BlindSpots spots={INTERCEPTOR_BLIND_SPOTS} />
          </div>
        )}
      </div>
    </div>
  );
}

export function Agents({ state, runActive }: { state: PanelState; runActive: boolean }) {
  const { interceptions, hookAgents, coverage } = state;
  const anyGuarded = coverage.some(isSeen) || interceptions.some(({ unwrapped }) => unwrapped);
  return (
    <Section title="Agents">
      <div class="inset stack">
        {coverage.map((each) => {
          const { id } = each;
          const health = hookAgents.find((agent) => agent.id === id);
          const interception = interceptions.find((agent) => agent.id === id);
          return health ? (
            <HookAgent key={id} health={health} coverage={each} />
          ) : (
            <Extension key={id} coverage={each} interception={interception} />
          );
        })}
        {interceptions
          .filter(({ state }) => state === 'not-installed')
          .map((interception) => (
            <Extension key={interception.id} interception={interception} />
          ))}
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
