import { sha256 } from '../../core/digest';
import { ourHooks } from './hook-file';
import type { JsonText } from './json-text';

/** What Codex records under `hooks.state` when the person trusts each of Firebreak's hooks. */
export function trustRecords(json: JsonText, file: string): { key: string; hash: string }[] {
  return ourHooks(json).map((path) => {
    const [, event, group, , index] = path;
    const label = String(event)
      .replace(/(?<=.)[A-Z]/g, '_$&')
      .toLowerCase();
    const { command, onFailure, timeout, type } = json.get(path) as Record<string, unknown>;
    // Codex hashes compact JSON with sorted keys.
    const identity = { event_name: label, hooks: [{ async: false, command, onFailure, timeout, type }] };
    return { key: `${file}:${label}:${group}:${index}`, hash: `sha256:${sha256(JSON.stringify(identity))}` };
  });
}
