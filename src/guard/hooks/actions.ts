import { isAbsolute, sep } from 'node:path';
import { MAX_CHECKPOINT_BYTES } from '../../core/entries';
import { textAfter } from '../../core/file-edits';
import type { FileEdit, ToolCall } from '../../core/hook';
import type { Action, Change } from '../../core/proposal';
import { resolvePath } from '../../platform/resolve-path';
import { contentOf, statOf } from '../../runguard/capture';

/** The texts that earlier edits of a batch will leave, by resolved path. */
export type Expected = Map<string, string | undefined>;

/** Puts a tool call in the pipeline's terms. `expected` gains the texts that this call would leave. */
export function actionOf(
  { name, use }: ToolCall,
  folder: string,
  home: string,
  expected: Expected,
): Action | undefined {
  // Not path.resolve: `..` must be resolved after the links before it, not in their place.
  const absolute = (path: string) =>
    isAbsolute(path) ? path : /^~[\\/]/.test(path) ? home + path.slice(1) : folder + sep + path;
  switch (use.kind) {
    case 'command':
      return { ...use, cwd: use.cwd === undefined ? undefined : absolute(use.cwd) };
    case 'read':
      return { kind: 'read', paths: use.paths.map(absolute) };
    case 'fetch':
      return use;
    case 'tool':
      return { kind: 'tool', name, input: use.input };
    case 'edit':
      return { kind: 'edit', changes: use.edits.flatMap((edit) => changesOf(edit, absolute, expected)) };
    case 'inert':
      return undefined;
  }
}

function changesOf(edit: FileEdit, absolute: (path: string) => string, expected: Expected): Change[] {
  const path = absolute(edit.path);
  if (edit.op === 'delete' || edit.op === 'mkdir') return [{ op: edit.op, path }];
  const resolved = resolvePath(path);
  const onDisk = !expected.has(resolved);
  const before = onDisk ? textAt(resolved) : expected.get(resolved);
  const isKnown = before !== undefined || (onDisk && !statOf(resolved));
  const text =
    edit.op === 'write' ? edit.text : edit.op !== 'unknown' && isKnown ? textAfter(edit, before) : undefined;

  const target = edit.op === 'patch' && edit.moveTo ? absolute(edit.moveTo) : path;
  expected.set(resolvePath(target), text);
  const content: Change =
    text === undefined
      ? { op: 'unknown', path: target, fragment: fragmentOf(edit) }
      : { op: 'write', path: target, base64: Buffer.from(text).toString('base64') };
  return target === path ? [content] : [{ op: 'rename', from: path, to: target }, content];
}

/** Undefined unless the file is UTF-8, since writing other bytes back as text would damage them. */
function textAt(path: string): string | undefined {
  const stats = statOf(path);
  const content = stats?.isFile() && stats.size <= MAX_CHECKPOINT_BYTES / 4 ? contentOf(path) : undefined;
  const text = content?.toString();
  return content && text !== undefined && Buffer.from(text).equals(content) ? text : undefined;
}

/** What the agent asked for, for a reviewer to read in place of a diff. */
function fragmentOf(edit: FileEdit): string {
  const marked = (sign: string, text: string) => text.replace(/^/gm, sign);
  if (edit.op === 'replace')
    return edit.replacements.map((each) => `${marked('-', each.old)}\n${marked('+', each.new)}`).join('\n');
  return edit.op === 'patch' ? edit.lines.join('\n') : edit.op === 'unknown' ? edit.fragment : '';
}
