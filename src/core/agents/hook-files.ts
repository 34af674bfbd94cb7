/** The files that decide whether an agent runs Firebreak's hooks. Names use forward slashes, and `*` is one name. */

/** `json` is strict, `commented` allows comments, and `editor` also trailing commas. `startup` is a shell's start-up file. */
export type HookFormat = 'json' | 'codex' | 'commented' | 'editor' | 'toml' | 'script' | 'startup';

type Listing = Readonly<Record<string, HookFormat>>;

const each = (names: string[], format: HookFormat): Listing =>
  Object.fromEntries(names.map((name) => [name, format]));

const AT_BOTH_LEVELS: Listing = {
  '.claude/settings.json': 'json',
  '.claude/settings.local.json': 'json',
  '.codex/hooks.json': 'codex',
  '.codex/config.toml': 'toml',
  '.gemini/settings.json': 'commented',
  '.gemini/.env': 'startup',
  '.cursor/hooks.json': 'json',
  '.cline/hooks/*': 'script',
};

/** Windsurf prefers this file to `.windsurf/hooks.json`, so its mere arrival is a switch. */
export const SHADOWING_FILE = '.devin/hooks.json';

export const PROJECT_HOOK_FILES: Listing = {
  ...AT_BOTH_LEVELS,
  ...each(['.github/hooks/*.json', '.windsurf/hooks.json', SHADOWING_FILE], 'json'),
  ...each(['.github/copilot/settings.json', '.github/copilot/settings.local.json'], 'commented'),
  ...each(['.vscode/settings.json', '*.code-workspace'], 'editor'),
  '.clinerules/hooks/*': 'script',
};

const EDITORS = ['Code', 'Code - Insiders', 'VSCodium', 'Cursor', 'Windsurf'];
const EDITOR_DATA = [
  ...EDITORS.map((name) => `.config/${name}`),
  ...EDITORS.map((name) => `Library/Application Support/${name}`),
  ...EDITORS.map((name) => `AppData/Roaming/${name}`),
  ...['.vscode-server/data', '.vscode-server-insiders/data', '.local/share/code-server'],
];
const EDITOR_SETTINGS = ['User/settings.json', 'User/profiles/*/settings.json', 'Machine/settings.json'];

export const HOME_HOOK_FILES: Listing = {
  ...AT_BOTH_LEVELS,
  '.codex/*.config.toml': 'toml',
  ...each(['.copilot/hooks/*.json', '.codeium/windsurf/hooks.json', '.codeium/hooks.json'], 'json'),
  '.copilot/settings.json': 'commented',
  'Documents/Cline/Hooks/*': 'script',
  ...each(
    ['.profile', '.bashrc', '.bash_profile', '.bash_login', '.zshrc', '.zshenv', '.zprofile'],
    'startup',
  ),
  '.config/fish/config.fish': 'startup',
};

export const USER_EDITOR_FILES: Listing = Object.fromEntries(
  EDITOR_DATA.flatMap((folder) => EDITOR_SETTINGS.map((name) => [`${folder}/${name}`, 'editor'])),
);

export const SYSTEM_HOOK_FILES: Listing = {
  ...each(['etc/claude-code/managed-settings.json', 'etc/claude-code/managed-settings.d/*.json'], 'json'),
  ...each(['etc/github-copilot/policy.d/*.json', 'etc/cursor/hooks.json', 'etc/windsurf/hooks.json'], 'json'),
  'etc/codex/*.toml': 'toml',
  'etc/gemini-cli/settings.json': 'commented',
};

/** Each variable names the folder that takes the place of one under HOME. */
export const CONFIG_HOMES = {
  CLAUDE_CONFIG_DIR: '.claude',
  CODEX_HOME: '.codex',
  COPILOT_HOME: '.copilot',
  XDG_CONFIG_HOME: '.config',
} as const;

export const sourceOf = (name: string): string => name.replaceAll('.', '\\.').replaceAll('*', '[^/]*');

const BY_ENDING = [PROJECT_HOOK_FILES, HOME_HOOK_FILES, SYSTEM_HOOK_FILES]
  .flatMap((listing) => Object.entries(listing))
  .concat(EDITOR_SETTINGS.map((name) => [name, 'editor']))
  .map(([name, format]) => ({ ending: new RegExp(`/${sourceOf(name)}$`, 'i'), format }));

/** By its name alone, in whichever folder: an agent may be started there. */
export const hookFormatOf = (slashedPath: string): HookFormat | undefined =>
  BY_ENDING.find(({ ending }) => ending.test(slashedPath))?.format;
