import { isAbsolute } from 'node:path';
import { digestOf, sha256 } from '../../core/digest';
import { sameEntry, type Entry } from '../../core/entries';
import { ancestry, isInside } from '../../core/paths';
import { pathsOf, type Change } from '../../core/proposal';
import { capture } from '../../platform/capture';
import { UserError } from '../../platform/errors';
import { statOf, walk } from '../../platform/files';
import { resolveEntry, resolvePath } from '../../platform/resolve-path';
import type { EditPlan, PlannedChange } from '../contracts';
import { MAX_PATHS, type EffectResolver } from './effect-resolver';

const UNKNOWN_RESULT = 'The result of this edit cannot be worked out beforehand. The agent asked for:';
const NEW_FILE_MODE = 0o644;
const NEW_FOLDER: Entry = { type: 'dir', mode: 0o755 };

export function planEdit(proposed: readonly Change[], resolver: EffectResolver): EditPlan {
  const planned = new Map<string, PlannedChange>();
  const contents = new Map<string, Buffer>();
  const reads: string[] = [];

  const at = (path: string) => (planned.has(path) ? planned.get(path)?.after : capture(path, sha256));
  const put = (path: string, after: Entry | undefined, source?: string) => {
    const change = planned.get(path) ?? { path, before: capture(path, sha256) };
    planned.set(path, { ...change, after, source });
    if (planned.size > MAX_PATHS)
      throw new UserError(`it touches more than ${MAX_PATHS} paths; work in smaller steps`);
  };
  const fileOf = (content: Buffer, old: Entry | undefined): Entry => {
    const hash = sha256(content);
    contents.set(hash, content);
    return {
      type: 'file',
      mode: old?.type === 'file' ? old.mode : NEW_FILE_MODE,
      size: content.length,
      hash,
    };
  };
  const tree = (top: string, onDisk: Iterable<string>) =>
    [...new Set([...onDisk, ...[...planned.keys()].filter((path) => isInside(path, top))])].filter((path) =>
      planned.has(path) ? planned.get(path)?.after : true,
    );
  const remove = (top: string) => tree(top, resolver.expand(top)).forEach((path) => put(path, undefined));

  const steps = proposed.map(resolveChange);
  for (const step of steps) {
    const written = pathsOf(step).flatMap((path) => [...ancestry(path)].slice(step.op === 'write' ? 0 : 1));
    if (written.some((path) => planned.get(path)?.after?.type === 'link')) {
      throw new UserError('it writes through a symbolic link that the same edit moves; make two edits');
    }
    if (step.op === 'delete') {
      remove(step.path);
    } else if (step.op === 'mkdir') {
      if (!at(step.path)) put(step.path, NEW_FOLDER);
    } else if (step.op === 'unknown') {
      // The request stands in for the content, which only a reviewer looks at.
      put(step.path, fileOf(Buffer.from(`${UNKNOWN_RESULT}\n\n${step.fragment}\n`), at(step.path)));
      Object.assign(planned.get(step.path) ?? {}, { unknown: true });
    } else if (step.op === 'write' || step.op === 'buffer') {
      const old = at(step.path);
      if (old?.type === 'dir' || (!old && !planned.has(step.path) && statOf(step.path)))
        throw new UserError(`${step.path} is not a regular file`);
      if (step.op === 'buffer' && !planned.has(step.path)) {
        planned.set(step.path, {
          path: step.path,
          before: old || step.base ? fileOf(Buffer.from(step.base), old) : undefined,
          buffer: true,
          onDisk: old,
        });
      }
      put(
        step.path,
        fileOf(step.op === 'write' ? Buffer.from(step.base64, 'base64') : Buffer.from(step.text), old),
      );
    } else if (step.from !== step.to) {
      if (isInside(step.to, step.from) || isInside(step.from, step.to))
        throw new UserError(`${step.from} and ${step.to} lie inside one another`);
      const moved = tree(step.from, pathsBelow(step.from)).map((path) => ({
        path,
        entry: at(path),
        source: planned.get(path)?.source,
      }));
      remove(step.to);
      for (const { path, entry, source } of moved) {
        if (step.op === 'rename') put(path, undefined);
        else if (entry?.type === 'file') reads.push(path);
        put(step.to + path.slice(step.from.length), entry, source ?? path);
      }
    }
  }
  const isStated = (path: string) =>
    steps.some((step) => (step.op === 'write' || step.op === 'buffer') && step.path === path);
  const changes = [...planned.values()].filter(
    ({ path, before, after }) => !sameEntry(before, after) || (after && isStated(path)),
  );
  return { steps, changes, reads, contents };
}

/** Names the paths of a plan and what stands at them, which a capability and an approval are bound to. */
export const targetOf = (plan: EditPlan): string =>
  digestOf([plan.changes.map((change) => change.path), plan.reads]);
export const priorOf = (plan: EditPlan): string =>
  digestOf(plan.changes.map(({ before, after, source, onDisk }) => [before, source && after, onDisk]));

function* pathsBelow(top: string): Generator<string> {
  let count = 0;
  for (const [path] of walk(top)) {
    if (++count > MAX_PATHS)
      throw new UserError(`it touches more than ${MAX_PATHS} paths; work in smaller steps`);
    yield path;
  }
}

function resolveChange(change: Change): Change {
  const unusable = pathsOf(change).find((path) => !isAbsolute(path) || path.includes('\0'));
  if (unusable !== undefined) throw new UserError(`${JSON.stringify(unusable)} is not an absolute path`);
  if (change.op === 'rename') return { ...change, from: ownName(change.from), to: resolveEntry(change.to) };
  if (change.op === 'copy') return { ...change, from: resolvePath(change.from), to: ownName(change.to) };
  return { ...change, path: change.op === 'delete' ? ownName(change.path) : resolvePath(change.path) };
}

/** The entry itself, even if it is a link, with its letter case as the file system has it. */
function ownName(path: string): string {
  const entry = resolveEntry(path);
  return statOf(entry)?.isSymbolicLink() ? entry : resolvePath(entry);
}
