import { disarms, namesSwitch } from '../../../core/agents/off-switches';
import type { Call, Program, ProgramTable } from '../../call';
import { Options } from '../../options';

const SHARED_VARIABLES = ['HOME', 'USERPROFILE', 'FIREBREAK_HOME'];

/** `variables` move the agent's settings or switch its hooks off; `isOff` reads its arguments. */
function agent(
  variables: string[],
  grammar = '',
  isOff?: (options: Options, call: Call) => boolean,
): Program {
  return (call) => {
    const options = new Options(call.args, {
      options: `h|help version ${grammar}`,
      lenient: true,
      exact: true,
    });
    const moved = [...SHARED_VARIABLES, ...variables].find(
      (name) =>
        call.variable(name) !== call.inherited(name) &&
        // Without these, the defaults lead to the same hooks.
        !(SHARED_VARIABLES.includes(name) && call.variable(name) === undefined),
    );
    const onlyExplains = call.args.length === 1 && options.has('help', 'version');
    if (!onlyExplains && (moved || isOff?.(options, call)))
      call.hazard(
        'tamper',
        `It would start ${call.name} without Firebreak's hooks${moved ? `, by changing ${moved}` : ''}.`,
        'Start it with its usual settings, or ask the user.',
      );
    call.opaque(`${call.name} is an agent, which may do anything`);
  };
}

const claude = agent(
  ['CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SHELL_PREFIX'],
  'bare safe-mode settings= setting-sources=',
  (options, call) =>
    options.has('bare', 'safe-mode') ||
    options.values('setting-sources').some((list) => !list.split(',').includes('user')) ||
    options.values('settings').some((value) => {
      const text = value.trimStart().startsWith('{') ? value : call.textOf(value);
      return text === undefined || disarms('json', undefined, text);
    }),
);

const isHookFeature = (name: string) => /^(codex_)?hooks$/.test(name);

const codex = agent(['CODEX_HOME'], 'c|config= disable= ignore-user-config', (options) => {
  const [command, verb, feature = ''] = options.operands;
  return (
    options.has('ignore-user-config') ||
    options.values('disable').some(isHookFeature) ||
    (command === 'features' && verb === 'disable' && isHookFeature(feature)) ||
    options
      .values('config')
      .some(
        (setting) => /^=?\s*hooks\b/.test(setting) || namesSwitch(setting) || disarms('toml', '', setting),
      )
  );
});

export const AGENTS: ProgramTable = {
  'claude claude-code': claude,
  codex,
  'gemini gemini-cli': agent(['GEMINI_CLI_HOME', 'GEMINI_CLI_SYSTEM_SETTINGS_PATH']),
  copilot: agent(['COPILOT_HOME'], 'config-dir=', (options) => options.has('config-dir')),
  'cursor-agent': agent(['CURSOR_CONFIG_DIR']),
};
