import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import type { AgentId } from '../../core/hook';
import { UserError } from '../../platform/errors';
import { quote } from '../../platform/shell-quote';
import { wrapperPath } from '../../platform/wrapper-scripts';
import { peek } from '../adapters/fields';
import { environmentPolicyIn, filtersVariables } from '../wrapping/codex-shell';
import {
  accountShell,
  bashLine,
  CODEX_RECORD,
  codexConfig,
  COPILOT_RECORD,
  copilotSettings,
  exportLine,
  zshLine,
  zshStartup,
} from '../wrapping/places';
import type { Machine } from './agents';
import { parseSettings } from './hook-file';

/** What wrapping needs in a file other than the agent's hook file. */
export interface Addition {
  /** Names its record. */
  name: string;
  file: string;
  /** Gives the same text if it is there already. Throws, with the cause, if it cannot be made. */
  addTo(text: string): string;
  /** `recorded` says whether Firebreak is known to have written to this file. */
  cutFrom(text: string, recorded: boolean): string;
}

const MARK = " # Firebreak's wrapper";

const cutMarked = (text: string): string =>
  text
    .split(/(?<=\n)/)
    .filter((line) => !line.trimEnd().endsWith(MARK))
    .join('');

const marked = (...lines: string[]): string => lines.map((line) => `${line}${MARK}\n`).join('');
const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);

const startupLine = (name: string, file: string, line: string): Addition => ({
  name,
  file,
  addTo: (text) => (text.split(/\r?\n/).includes(line + MARK) ? text : ended(cutMarked(text)) + marked(line)),
  cutFrom: cutMarked,
});

/** Neither Gemini CLI nor Copilot CLI has a setting for a variable, so the person's shell exports it. */
function startupLines(machine: Machine): Record<'bash' | 'zsh' | 'fish' | 'sh', Addition> {
  const { env, home, stateHome } = machine;
  const script = quote(wrapperPath(stateHome), 'fish');
  return {
    bash: startupLine('bashrc', join(home, '.bashrc'), bashLine(stateHome)),
    zsh: startupLine('zshenv', zshStartup(machine), zshLine(stateHome)),
    fish: startupLine(
      'fish-config',
      join(env.XDG_CONFIG_HOME || join(home, '.config'), 'fish', 'config.fish'),
      `if test -r ${script}; and not set -q BASH_ENV; set -gx BASH_ENV ${script}; end`,
    ),
    sh: startupLine('profile', join(home, '.profile'), exportLine(stateHome)),
  };
}

const TABLE = '[shell_environment_policy.set]';

function codexVariables(machine: Machine): Addition {
  const file = codexConfig(machine);
  const script = wrapperPath(machine.stateHome);
  const refusal = (cause: string) => new UserError(`${file} was left untouched: ${cause}.`);
  const parsed = (text: string, cause: string) => {
    try {
      return parseToml(text);
    } catch {
      throw refusal(cause);
    }
  };
  return {
    name: CODEX_RECORD,
    file,
    addTo(text) {
      parsed(text, 'it is not valid TOML');
      const policy = environmentPolicyIn(text);
      if (filtersVariables(policy)) throw refusal('its shell_environment_policy filters variables');
      if (peek(policy, 'set', 'BASH_ENV') === script) return text;
      const own = ended(cutCodexVariables(text));
      const set = peek(environmentPolicyIn(own), 'set') ?? {};
      if (peek(set, 'BASH_ENV') !== undefined) throw refusal('it sets a BASH_ENV of your own');
      // In Codex's sandbox a first-level bash takes its input for a remote login's, and then skips BASH_ENV.
      const wanted = { BASH_ENV: script, ...(peek(set, 'SHLVL') === undefined && { SHLVL: '1' }) };
      const lines = Object.entries(wanted).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
      const header = /^[ \t]*\[shell_environment_policy\.set\].*\r?\n/m;
      const added = header.test(own)
        ? own.replace(header, (line) => line + marked(...lines))
        : own + marked(TABLE, ...lines);
      const cause = `its variables are not in a ${TABLE} table`;
      const result = peek(parsed(added, cause), 'shell_environment_policy', 'set') ?? {};
      if (!isDeepStrictEqual({ ...result }, { ...set, ...wanted })) throw refusal(cause);
      return added;
    },
    cutFrom: cutCodexVariables,
  };
}

/** The table's header stays if the person has put a variable of their own under it. */
function cutCodexVariables(text: string): string {
  const [, below = ''] = text.split(TABLE + MARK);
  const isShared = /^\s*[^\s#[]/.test(cutMarked(below).replace(/^\s*#.*/gm, ''));
  return cutMarked(isShared ? text.replace(TABLE + MARK, TABLE) : text);
}

function copilotBashEnv(machine: Machine): Addition {
  const file = copilotSettings(machine);
  return {
    name: COPILOT_RECORD,
    file,
    addTo(text) {
      const json = parseSettings(text, file);
      const value = json.get(['bashEnv']);
      if (value === true) return text;
      if (value !== undefined) throw new UserError(`${file} was left untouched: it switches bashEnv off.`);
      json.append([], true, 'bashEnv');
      return json.text;
    },
    cutFrom(text, recorded) {
      if (!recorded) return text;
      const json = parseSettings(text, file);
      if (json.get(['bashEnv']) !== true) return text;
      json.remove(['bashEnv']);
      return json.text;
    },
  };
}

/** What an agent needs on this machine. */
export function additionsFor(agent: AgentId, machine: Machine): Addition[] {
  const lines = startupLines(machine);
  const shell = basename(machine.env.SHELL || accountShell());
  const startup = shell === 'bash' || shell === 'zsh' || shell === 'fish' ? lines[shell] : lines.sh;
  if (agent === 'codex') return [codexVariables(machine), ...(accountShell() === 'zsh' ? [lines.zsh] : [])];
  if (agent === 'copilot') return [copilotBashEnv(machine), startup];
  return agent === 'gemini' ? [startup] : [];
}

/** All that connecting it may have added, since the person may have changed shells. */
export function possibleAdditions(agent: AgentId, machine: Machine): Addition[] {
  const otherShells = agent === 'copilot' || agent === 'gemini' ? Object.values(startupLines(machine)) : [];
  return [...additionsFor(agent, machine), ...otherShells];
}
