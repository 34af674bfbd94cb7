import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, sep } from 'node:path';
import { textAfter } from '../core/file-edits';
import { isInside } from '../core/paths';
import type { Change } from '../core/proposal';
import { ifPresent, UserError } from '../platform/errors';
import { resolveEntry, resolvePath } from '../platform/resolve-path';
import type { Edit } from './api';

const MAX_TEXT_MB = 8;
const MAX_TEXT_BYTES = MAX_TEXT_MB * 1024 * 1024;

type Replace = Extract<Edit, { op: 'replace' }>;
/** Throws unless the agent may learn what this file holds. */
type ReadCheck = (path: string) => Promise<void>;

/** Not path.resolve: `..` must be resolved after the links before it, not in their place. */
export function absolute(path: string, folder: string): string {
  if (/^~[\\/]/.test(path)) throw new UserError(`${path} starts with "~". Give the absolute path.`);
  return isAbsolute(path) ? path : folder + sep + path;
}

/** Puts edits in the guard's terms. A replacement sees what the edits before it would leave. */
export async function changesOf(edits: Edit[], folder: string, checkRead: ReadCheck): Promise<Change[]> {
  const changes: Change[] = [];
  let bytes = 0;
  for (const edit of edits) {
    const path = absolute(edit.path, folder);
    if (edit.op === 'delete') changes.push({ op: 'delete', path });
    else if (edit.op === 'rename') changes.push({ op: 'rename', from: path, to: absolute(edit.to, folder) });
    else {
      const text = edit.op === 'write' ? edit.text : replaced(edit, await textAt(path, changes, checkRead));
      // Many replacements in one file are one write.
      const last = changes.at(-1);
      if (last?.op === 'write' && last.path === path) {
        bytes -= Buffer.byteLength(last.base64, 'base64');
        changes.pop();
      }
      if ((bytes += Buffer.byteLength(text)) > MAX_TEXT_BYTES) throw tooLarge();
      changes.push({ op: 'write', path, base64: Buffer.from(text).toString('base64') });
    }
  }
  return changes;
}

const tooLarge = () =>
  new UserError(`The edit's files are past the limit of ${MAX_TEXT_MB} MB in all. Nothing was changed.`);

function replaced({ path, oldText, newText, all }: Replace, before: string | undefined): string {
  const refusal = (fault: string) => new UserError(`Nothing was changed: ${fault}`);
  if (before === undefined) throw refusal(`${path} does not exist.`);
  const plain = (text: string) => text.replaceAll('\r\n', '\n');
  const count = plain(before).split(plain(oldText)).length - 1;
  if (all && count * (newText.length - oldText.length) > MAX_TEXT_BYTES) throw tooLarge();
  const after = textAfter(
    { op: 'replace', path, replacements: [{ old: oldText, new: newText, all }] },
    before,
  );
  if (after !== undefined) return after;
  throw refusal(
    count > 1 && !all
      ? `oldText occurs ${count} times in ${path}. Give more of its surroundings, or set "all".`
      : `oldText does not occur in ${path}. Read the file again.`,
  );
}

/** Follows a path back through the earlier changes, to a write or to the disk. */
async function textAt(name: string, earlier: Change[], checkRead: ReadCheck): Promise<string | undefined> {
  let path = resolvePath(name);
  for (const change of earlier.toReversed()) {
    if (change.op === 'write' && resolvePath(change.path) === path)
      return Buffer.from(change.base64, 'base64').toString();
    if (change.op === 'delete' && isInside(path, resolveEntry(change.path))) return undefined;
    if (change.op !== 'rename') continue;
    const [from, to] = [resolveEntry(change.from), resolveEntry(change.to)];
    if (isInside(path, to)) path = resolvePath(from + path.slice(to.length));
    else if (isInside(path, from)) return undefined;
  }
  const stats = ifPresent(() => statSync(path));
  if (!stats) return undefined;
  if (!stats.isFile()) throw new UserError(`${name} is not a regular file.`);
  if (stats.size > MAX_TEXT_BYTES) throw tooLarge();
  await checkRead(path);
  const content = readFileSync(path);
  if (!isUtf8(content)) throw new UserError(`${name} is not UTF-8 text, so replacing in it would damage it.`);
  return content.toString();
}
