import { readFileSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { JSONPath } from 'jsonc-parser';
import type { AgentId } from '../../core/hook';
import { ifPresent, UserError } from '../../platform/errors';
import { SETUPS } from './agents';
import { entriesFor, isOurs } from './entries';
import { JsonText } from './json-text';

const MAX_BYTES = 1024 * 1024;

export function readSettingsBytes(file: string): Buffer | undefined {
  const stats = ifPresent(() => statSync(file));
  if (!stats) return undefined;
  if (!stats.isFile()) throw new UserError(`${file} was left untouched: it is not a file.`);
  if (stats.size > MAX_BYTES) throw new UserError(`${file} was left untouched: it is larger than 1 MB.`);
  return readFileSync(file);
}

/** A settings file's text, or undefined where there is none. */
export function readSettings(file: string): string | undefined {
  const bytes = readSettingsBytes(file);
  if (!bytes) return undefined;
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text))) throw new UserError(`${file} was left untouched: it is not UTF-8.`);
  return text;
}

export const parseSettings = (text: string | undefined, file: string): JsonText =>
  new JsonText(text?.trim() ? text : '{}\n', file);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Where Firebreak's hooks are: `hooks`, the event, an index and, inside a group, `hooks` and another index. */
export function ourHooks(json: JsonText): JSONPath[] {
  return Object.entries(json.get(['hooks']) ?? {}).flatMap(([event, items]) =>
    listOf(items).flatMap((item, at): JSONPath[] =>
      isOurs(item)
        ? [['hooks', event, at]]
        : listOf((item as { hooks?: unknown } | null)?.hooks).flatMap((hook, index) =>
            isOurs(hook) ? [['hooks', event, at, 'hooks', index]] : [],
          ),
    ),
  );
}

function itemsFor(agent: AgentId, stateHome: string): [string, unknown][] {
  const { grouped } = SETUPS[agent];
  return entriesFor(agent, stateHome).map(([event, hook]) => [event, grouped ? { hooks: [hook] } : hook]);
}

/** Whether every event has exactly the entry that connecting would write. */
export const isCurrent = (json: JsonText, agent: AgentId, stateHome: string): boolean =>
  holdsJust(itemsFor(agent, stateHome), json, agent);

/** Whether every call is guarded. A connection by release 0.1.0 lacks only the hook that opens a session. */
export function isComplete(json: JsonText, agent: AgentId, stateHome: string): boolean {
  const guarding = itemsFor(agent, stateHome).filter(([event]) => SETUPS[agent].events[event] !== 'opening');
  return isCurrent(json, agent, stateHome) || holdsJust(guarding, json, agent);
}

function holdsJust(items: [string, unknown][], json: JsonText, agent: AgentId): boolean {
  return (
    ourHooks(json).length === items.length &&
    Object.keys(SETUPS[agent].header ?? {}).every((key) => json.get([key]) !== undefined) &&
    items.every(([event, item]) =>
      listOf(json.get(['hooks', event])).some((found) => isDeepStrictEqual(found, item)),
    )
  );
}

/** Adds Firebreak's hooks after the user's own, whose positions Codex's trust records depend on. */
export function addHooks(json: JsonText, agent: AgentId, stateHome: string): void {
  for (const [key, value] of Object.entries({ ...SETUPS[agent].header, hooks: {} }))
    if (json.get([key]) === undefined) json.append([], value, key);
  for (const [event, item] of itemsFor(agent, stateHome)) {
    if (json.get(['hooks', event]) === undefined) json.append(['hooks'], [item], event);
    else json.append(['hooks', event], item);
  }
}

/** Removes Firebreak's hooks, and the groups and lists that held nothing else. */
export function removeHooks(json: JsonText): void {
  const isEmpty = (path: JSONPath) => Object.keys(json.get(path) ?? {}).length === 0;
  for (const path of ourHooks(json).reverse()) {
    json.remove(path);
    if (path.length > 3 && isEmpty(path.slice(0, 4))) json.remove(path.slice(0, 3));
    for (const holder of [path.slice(0, 2), ['hooks']]) if (isEmpty(holder)) json.remove(holder);
  }
}
