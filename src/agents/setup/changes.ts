import { accessSync, chmodSync, constants, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { AgentId } from '../../core/hook';
import { ifPresent, messageOf, UserError } from '../../platform/errors';
import { privateFolder, writeAtomically } from '../../platform/private-files';
import { resolvePath } from '../../platform/resolve-path';
import { recordPath } from '../wrapping/places';
import { hookFileOf, SETUPS, type Machine } from './agents';
import { addHooks, isCurrent, ourHooks, parseSettings, readSettings, removeHooks } from './hook-file';

/** What connecting or disconnecting would do to an agent's file. An absent side means no file. */
export interface Change {
  agent: AgentId;
  /** Names the record of the file's original text. For a hook file, that is the agent's id. */
  record: string;
  connects: boolean;
  file: string;
  before?: string;
  after?: string;
  /** For a connection: the file without Firebreak's part. */
  original?: string;
}

export const changesFile = ({ before, after }: Change): boolean => before !== after;

export function planConnect(agent: AgentId, machine: Machine): Change {
  const { file, before, after: original } = planDisconnect(agent, machine);
  const change = { agent, record: agent, connects: true, file, before, original };
  if (isCurrent(parseSettings(before, file), agent, machine.stateHome)) return { ...change, after: before };
  const json = parseSettings(original, file);
  addHooks(json, agent, machine.stateHome);
  return { ...change, after: json.text };
}

export function planDisconnect(agent: AgentId, machine: Machine): Change {
  const file = hookFileOf(agent, machine);
  const before = readSettings(file);
  const change = { agent, record: agent, connects: false, file, before };
  const json = parseSettings(before, file);
  if (ourHooks(json).length === 0) return { ...change, after: before };
  const record = recorded(agent, machine);
  if (record?.file === file && record.after === before) return { ...change, after: record.original };
  removeHooks(json);
  const isOwnFile = agent === 'copilot' && isDeepStrictEqual(json.get([]), SETUPS[agent].header);
  return { ...change, after: isOwnFile ? undefined : json.text };
}

export function recorded(name: string, { stateHome }: Machine): Partial<Change> | undefined {
  try {
    return JSON.parse(readSettings(recordPath(name, stateHome)) ?? '') as Partial<Change>;
  } catch {
    // Without a record Firebreak's part is cut out of the text instead.
    return undefined;
  }
}

export function applyChange(change: Change, machine: Machine): void {
  const { connects, file, before, after, original } = change;
  if (!changesFile(change)) return;
  if (readSettings(file) !== before)
    throw new UserError(`${file} was left untouched: it changed while you were looking. Try again.`);
  // A dotfile is often a link, which must stay one.
  const target = resolvePath(file);
  const mode = ifPresent(() => statSync(target).mode & 0o7777);
  const record = recordPath(change.record, machine.stateHome);
  try {
    if (mode !== undefined) accessSync(target, constants.W_OK);
    if (after === undefined) rmSync(target);
    else {
      mkdirSync(dirname(target), { recursive: true });
      writeAtomically(target, after, mode);
      if (mode !== undefined) chmodSync(target, mode);
    }
  } catch (error) {
    throw new UserError(`${file} could not be written: ${messageOf(error)}.`);
  }
  if (!connects) return rmSync(record, { force: true });
  privateFolder(dirname(record));
  writeAtomically(record, JSON.stringify({ file, original, after }));
}
