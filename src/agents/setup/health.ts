import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentId } from '../../core/hook';
import { ifPresent, messageOf } from '../../platform/errors';
import { launcherPath } from '../../platform/launcher';
import type { AgentHealth } from '../../protocol/panel/agent-health';
import { hookFileOf, SETUPS, type Machine } from './agents';
import { isComplete, ourHooks, parseSettings, readSettings } from './hook-file';
import { obstaclesTo } from './obstacles';
import { wrappingOf } from './wrapping';

const PROBE_TIMEOUT_MS = 30_000;

/** Whether the launcher starts Firebreak, by trying it. */
export function launcherWorks(stateHome: string): Promise<boolean> {
  const launcher = launcherPath(stateHome);
  const shell = process.platform === 'win32';
  const [program, ...args] = shell ? [`"${launcher}"`] : ['/bin/sh', launcher];
  if (!existsSync(launcher)) return Promise.resolve(false);
  return new Promise((resolve) =>
    execFile(program, [...args, '--version'], { shell, timeout: PROBE_TIMEOUT_MS }, (error, stdout) =>
      resolve(!error && /^\d+\.\d+/.test(stdout)),
    ),
  );
}

export interface HealthOptions {
  roots: string[];
  launcherWorks: boolean;
}

export function healthOf(agent: AgentId, machine: Machine, healthOptions: HealthOptions): AgentHealth {
  const { name, blindSpots } = SETUPS[agent];
  const lastHeard = ifPresent(() => statSync(join(machine.stateHome, 'heard', agent)))?.mtime.toISOString();
  const moved = agent === 'copilot' && machine.env.COPILOT_HOME;
  return {
    id: agent,
    name,
    lastHeard,
    blindSpots: moved
      ? [...blindSpots, "VS Code's Local harness does not look in COPILOT_HOME."]
      : blindSpots,
    ...examine(agent, machine, healthOptions),
  };
}

function examine(
  agent: AgentId,
  machine: Machine,
  { roots, launcherWorks }: HealthOptions,
): Pick<AgentHealth, 'state' | 'problems' | 'wrapping'> {
  const file = hookFileOf(agent, machine);
  let text: string | undefined;
  try {
    text = readSettings(file);
    const json = parseSettings(text, file);
    if (ourHooks(json).length === 0) return { state: 'not-connected', problems: [] };
    const problems = [
      !isComplete(json, agent, machine.stateHome) &&
        `Firebreak's hooks in ${file} are incomplete or changed. Connect it again.`,
      !launcherWorks && `The launcher ${launcherPath(machine.stateHome)} does not work. Connect it again.`,
      ...obstaclesTo(agent, json, machine, roots),
    ].filter((problem) => problem !== false);
    return problems.length > 0
      ? { state: 'not-firing', problems }
      : { state: 'connected', problems, wrapping: wrappingOf(agent, machine) };
  } catch (error) {
    return {
      state: text?.includes(` hook ${agent} `) ? 'not-firing' : 'not-connected',
      problems: [messageOf(error)],
    };
  }
}
