import { coverageOf, hasGap, sandboxFacts } from '../../agents/coverage';
import { thisMachine } from '../../agents/setup/agents';
import { detectAgents } from '../../agents/setup/detect';
import { healthOf, launcherWorks } from '../../agents/setup/health';
import type { GuardClient } from '../../client/connect';
import type { GuardStatus } from '../../protocol/guard-api';
import { HEALTH_WORDS, type AgentHealth } from '../../protocol/panel/agent-health';
import type { AgentCoverage, WindowAgents } from '../../protocol/panel/coverage';
import type { Interception } from '../../protocol/panel/interception';
import { coverageLine, INTERCEPTOR_BLIND_SPOTS } from '../../text/coverage-text';
import { sandboxHealth } from '../../text/sandbox-health';
import { visibleLine } from '../../text/visible-text';
import type { Finding } from './doctor-finding';

const NO_AGENT: Finding = {
  subject: 'agents',
  state: 'note',
  lines: [
    'No agent that uses hooks was found.',
    'Agent extensions are listed while a window has this workspace open.',
  ],
};

const SILENT_WINDOW: Finding = {
  subject: 'extensions',
  state: 'note',
  lines: ['An editor window did not say which extensions it intercepts. Reload it if this lasts.'],
};

/** The hooked agents of this machine, and the extensions of the windows that have this workspace open. */
export async function examineAgents(guard: GuardClient, status: GuardStatus, stateHome: string) {
  // A busy guard of an earlier version does not know the request.
  const answers: (WindowAgents | null)[] = await guard.call('windowAgents', {}).catch(() => [null]);
  const windows = answers.filter((answer) => answer !== null);
  const interceptions = windows.flatMap((window) => window.interceptions);
  const installed = windows.flatMap((window) => window.installed);

  const machine = thisMachine(stateHome);
  const healthOptions = { roots: status.roots, launcherWorks: await launcherWorks(stateHome) };
  const agents = detectAgents(machine, installed).map((agent) => healthOf(agent, machine, healthOptions));
  const sandbox = sandboxFacts(sandboxHealth(status));
  const coverage = coverageOf({ hookAgents: agents, interceptions, installed, ...sandbox });

  const findings = coverage.map((each) => {
    const health = agents.find(({ id }) => id === each.id);
    return health ? hookedFinding(health, each) : extensionFinding(each, interceptions);
  });
  if (findings.length === 0) findings.push(NO_AGENT);
  if (windows.length < answers.length) findings.push(SILENT_WINDOW);
  return { agents, coverage, findings };
}

const covered = (coverage: AgentCoverage): string => `Coverage: ${coverageLine(coverage)}.`;

const blindSpot = (spot: string): string => `Blind spot: ${spot}`;

function hookedFinding(health: AgentHealth, coverage: AgentCoverage): Finding {
  const { id, name, state, problems, lastHeard, blindSpots, wrapping, upgrade } = health;
  const summary = `${name} is ${HEALTH_WORDS[state]}.`;
  if (state === 'not-connected')
    return {
      subject: id,
      state: hasGap(coverage) ? 'problem' : 'note',
      lines: [
        `${summary} Run "firebreak install ${id}".`,
        ...problems,
        ...(coverage.cause ? [coverage.cause] : []),
        covered(coverage),
      ],
    };
  const isUpgradable = wrapping?.state === 'upgradable';
  return {
    subject: id,
    state: state !== 'connected' ? 'problem' : isUpgradable || upgrade ? 'note' : 'ok',
    lines: [
      `${summary} ${lastHeard ? `Last heard from: ${lastHeard}.` : 'Not heard from yet.'}`,
      ...problems,
      covered(coverage),
      ...(wrapping ? [wrapping.note] : []),
      ...(isUpgradable ? [`To have its commands wrapped, run "firebreak install ${id}".`] : []),
      ...(upgrade ? [`${upgrade} To renew them, run "firebreak install ${id}".`] : []),
      ...blindSpots.map(blindSpot),
    ],
  };
}

function extensionFinding(coverage: AgentCoverage, interceptions: Interception[]): Finding {
  const { id, name, isSetUp, cause } = coverage;
  const details = interceptions.filter((each) => each.id === id).map(({ detail }) => detail);
  const remarks = [...new Set([cause, ...details])].filter((remark) => remark !== undefined);
  const standing = !isSetUp
    ? 'not connected. Run "Firebreak: Connect Agents" in the editor'
    : hasGap(coverage)
      ? HEALTH_WORDS['not-firing']
      : 'intercepted';
  const spots = standing === 'intercepted' ? INTERCEPTOR_BLIND_SPOTS.map(blindSpot) : [];
  return {
    subject: 'extension',
    state: hasGap(coverage) ? 'problem' : !isSetUp || remarks.length > 0 ? 'note' : 'ok',
    lines: [`${name} (${id}) is ${standing}.`, ...remarks, covered(coverage), ...spots].map(visibleLine),
  };
}
