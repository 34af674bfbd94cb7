import { accessSync, constants, existsSync } from 'node:fs';
import { AGENT_IDS, type AgentId } from '../../core/hook';
import { messageOf, UserError } from '../../platform/errors';
import { isWrapperPath, PERL, wrapperScripts } from '../../platform/wrapper-scripts';
import type { Wrapping } from '../../protocol/panel/agent-health';
import { accountShell } from '../wrapping/places';
import { additionsFor, possibleAdditions, type Addition } from './additions';
import { hookFileOf, SETUPS, type Machine } from './agents';
import { changesFile, recorded, type Change } from './changes';
import { isCurrent, ourHooks, parseSettings, readSettings } from './hook-file';

const TRIED_FIRST = 'command that Firebreak cannot read is tried first, and then runs unconfined.';

/** The changes beyond their hook files that go with connecting or disconnecting these agents, one a file. */
export function planWrapping(agents: AgentId[], connects: boolean, machine: Machine): Change[] {
  const changes = agents.flatMap((agent) => {
    if (!connects) return removalsFor(agent, agents, machine);
    // An agent that cannot be wrapped is still connected, and its health gives the cause.
    return attempt(() => additionChanges(agent, machine));
  });
  return changes.filter((change, at) => changes.findIndex(({ file }) => file === change.file) === at);
}

function attempt<T>(make: () => T[]): T[] {
  try {
    return make();
  } catch {
    return [];
  }
}

/** Throws the cause if the agent cannot be wrapped here. */
function additionChanges(agent: AgentId, machine: Machine): Change[] {
  const { name, wrapping } = SETUPS[agent];
  if (!wrapping) throw new UserError(`${name} has no place for a wrapper.`);
  if (process.platform !== 'linux') throw new UserError('Commands are wrapped only on Linux.');
  if (!existsSync(PERL)) throw new UserError(`The wrapper needs ${PERL}.`);
  if (agent !== 'claude-code' && machine.env.BASH_ENV && !isWrapperPath(machine.env.BASH_ENV))
    throw new UserError('You have a BASH_ENV of your own, which the wrapper would replace.');
  if (agent !== 'claude-code' && /[$`\\]/.test(machine.stateHome))
    throw new UserError(`Bash would expand a part of ${machine.stateHome}, so BASH_ENV cannot name it.`);
  if (agent === 'codex' && !['bash', 'zsh'].includes(accountShell()))
    throw new UserError("Codex's commands are wrapped only where your account's shell is bash or zsh.");
  return additionsFor(agent, machine).flatMap((addition) => {
    const removal = removalOf(addition, agent, machine);
    const after = addition.addTo(removal.before ?? '');
    if (after === removal.before) return [];
    requireWritable(addition.file);
    return [{ ...removal, connects: true, original: removal.after, after }];
  });
}

function requireWritable(file: string): void {
  try {
    if (existsSync(file)) accessSync(file, constants.W_OK);
  } catch {
    throw new UserError(`${file} is read-only.`);
  }
}

function removalOf(addition: Addition, agent: AgentId, machine: Machine): Change {
  const { name, file } = addition;
  const before = readSettings(file);
  const record = recorded(name, machine);
  const change = { agent, record: name, connects: false, file, before };
  if (before === undefined) return change;
  const isRecorded = record?.file === file;
  return {
    ...change,
    after: isRecorded && record.after === before ? record.original : addition.cutFrom(before, isRecorded),
  };
}

/** A shell's start-up line stays while another connected agent uses it. */
function removalsFor(agent: AgentId, leaving: AgentId[], machine: Machine): Change[] {
  const inUse = AGENT_IDS.filter((other) => !leaving.includes(other) && hasHooks(other, machine))
    .flatMap((other) => possibleAdditions(other, machine))
    .map(({ file }) => file);
  return possibleAdditions(agent, machine)
    .filter(({ file }) => !inUse.includes(file))
    .flatMap((addition) => attempt(() => [removalOf(addition, agent, machine)]))
    .filter(changesFile);
}

function hookFile(agent: AgentId, machine: Machine) {
  const file = hookFileOf(agent, machine);
  return parseSettings(readSettings(file), file);
}

const hasHooks = (agent: AgentId, machine: Machine): boolean =>
  attempt(() => ourHooks(hookFile(agent, machine))).length > 0;

/** For an agent that has Firebreak's hooks. */
export function wrappingOf(agent: AgentId, machine: Machine): Wrapping {
  try {
    const isSetUp =
      additionChanges(agent, machine).length === 0 &&
      isCurrent(hookFile(agent, machine), agent, machine.stateHome) &&
      wrapperScripts(machine.stateHome).every(([path]) => existsSync(path));
    return isSetUp
      ? { state: 'on', note: `Its commands are wrapped, to run once and confined, ${SETUPS[agent].wrapping}` }
      : { state: 'upgradable', note: `A ${TRIED_FIRST} After an upgrade it runs once, confined.` };
  } catch (error) {
    return { state: 'off', note: `${messageOf(error)} So a ${TRIED_FIRST}` };
  }
}
