import { dirname, join } from 'node:path';
import { parse as parseJson, stripComments } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { decodeText } from '../../core/decode-text';
import type { AgentId } from '../../core/hook';
import { resolvePath } from '../../platform/resolve-path';
import { hookFileOf, SETUPS, type Machine } from './agents';
import { trustRecords } from './codex-trust';
import { isOurs } from './entries';
import { readSettingsBytes } from './hook-file';
import type { JsonText } from './json-text';

interface OffSwitch {
  key: string[];
  isOff: (value: unknown) => boolean;
  /** Relative to the agent's folder, or absolute. */
  user?: string[];
  project?: string[];
}

const isTrue = (value: unknown) => value === true;
const isFalse = (value: unknown) => value === false;
const namesUs = (value: unknown) =>
  Array.isArray(value) && value.some((name: unknown) => name === 'firebreak' || isOurs({ command: name }));

const CLAUDE_PROJECT = ['.claude/settings.json', '.claude/settings.local.json'];
const CLAUDE_MANAGED = [
  '/etc/claude-code/managed-settings.json',
  '/Library/Application Support/ClaudeCode/managed-settings.json',
];
const CODEX = { user: ['config.toml'], project: ['.codex/config.toml'] };
const GEMINI = {
  user: ['settings.json', '/etc/gemini-cli/settings.json'],
  project: ['.gemini/settings.json'],
};

const SWITCHES: Partial<Record<AgentId, OffSwitch[]>> = {
  copilot: [
    {
      key: ['disableAllHooks'],
      isOff: isTrue,
      user: ['settings.json', 'config.json', SETUPS.copilot.hookFile],
      project: ['.github/copilot/settings.json', '.github/copilot/settings.local.json', ...CLAUDE_PROJECT],
    },
    // Its sandbox holds its hooks too, and hides the launcher from them.
    { key: ['sandbox', 'enabled'], isOff: isTrue, user: ['settings.json'] },
    { key: ['chat.useHooks'], isOff: isFalse, project: ['.vscode/settings.json'] },
  ],
  'claude-code': [
    {
      key: ['disableAllHooks'],
      isOff: isTrue,
      user: ['settings.json', ...CLAUDE_MANAGED],
      project: CLAUDE_PROJECT,
    },
    { key: ['allowManagedHooksOnly'], isOff: isTrue, user: CLAUDE_MANAGED },
  ],
  codex: ['hooks', 'codex_hooks'].map((name) => ({ key: ['features', name], isOff: isFalse, ...CODEX })),
  gemini: [
    { key: ['hooksConfig', 'enabled'], isOff: isFalse, ...GEMINI },
    { key: ['hooksConfig', 'disabled'], isOff: namesUs, ...GEMINI },
  ],
};

/** Why an agent would skip the hooks that its file holds, at user level or in these projects. */
export function obstaclesTo(agent: AgentId, json: JsonText, machine: Machine, roots: string[]): string[] {
  const file = hookFileOf(agent, machine);
  return [
    ...unreadableSyntax(agent, json.text, file),
    ...offSwitches(agent, machine, roots),
    ...(agent === 'codex' ? missingTrust(json, file) : []),
  ];
}

function unreadableSyntax(agent: AgentId, text: string, file: string): string[] {
  const found = [
    agent !== 'gemini' && stripComments(text) !== text && 'comments',
    agent !== 'claude-code' && text.startsWith('\ufeff') && 'a byte order mark',
  ].filter(Boolean);
  return found.map((what) => `${file} has ${what}, so ${SETUPS[agent].name} may ignore the whole file.`);
}

function offSwitches(agent: AgentId, machine: Machine, roots: string[]): string[] {
  const folder = SETUPS[agent].folder(machine);
  return (SWITCHES[agent] ?? []).flatMap(({ key, isOff, user = [], project = [] }) =>
    [
      ...user.map((name) => (name.startsWith('/') ? name : join(folder, name))),
      ...roots.flatMap((root) => project.map((name) => join(root, name))),
    ]
      .filter((file) => isOff(valueIn(file, key)))
      .map((file) => `${key.join('.')} in ${file} switches the hooks off.`),
  );
}

function missingTrust(json: JsonText, file: string): string[] {
  const config = join(dirname(file), 'config.toml');
  const states = (valueIn(config, ['hooks', 'state']) ?? {}) as Record<
    string,
    { trusted_hash?: unknown; enabled?: unknown } | undefined
  >;
  const trusted = [file, join(resolvePath(dirname(file)), 'hooks.json')].some((name) =>
    trustRecords(json, name).every(
      ({ key, hash }) => states[key]?.trusted_hash === hash && states[key].enabled !== false,
    ),
  );
  return trusted ? [] : [SETUPS.codex.nextStep ?? ''];
}

/** A file that cannot be read sets nothing. */
function valueIn(file: string, key: string[]): unknown {
  try {
    const bytes = readSettingsBytes(file);
    const text = bytes && decodeText(bytes);
    const settings: unknown = text && (file.endsWith('.toml') ? parseToml(text) : parseJson(text));
    return key.reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], settings);
  } catch {
    return undefined;
  }
}
