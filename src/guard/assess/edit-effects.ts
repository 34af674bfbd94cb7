import { diffLines } from 'diff';
import type { FileEffect } from '../../core/effects';
import { hashOf } from '../../core/entries';
import { contentOf } from '../../platform/files';
import type { EditPlan, PlannedChange } from '../contracts';
import type { EffectResolver } from './effect-resolver';

const DIFF_TIMEOUT_MS = 200;

export async function effectsOfEdit(plan: EditPlan, resolver: EffectResolver): Promise<FileEffect[]> {
  const { changes, reads, contents } = plan;
  const effects = await resolver.effectsOfChanges(changes, { contents });
  effects.forEach((effect, position) => {
    const change = changes[position];
    if (change?.buffer && resolver.isUnsaved(effect.path) && keepsUnsavedTyping(change, plan))
      delete effect.loses;
  });
  return [...effects, ...reads.map((path) => resolver.effectOf({ operation: 'read', path }))];
}

/** Whether every line that the person has typed but not saved is still there after the edit. */
function keepsUnsavedTyping({ path, before, after }: PlannedChange, { contents }: EditPlan): boolean {
  const [base, result] = [before, after].map((entry) => contents.get(hashOf(entry) ?? '')?.toString() ?? '');
  const parts = diffLines(contentOf(path)?.toString() ?? '', base ?? '', {
    timeout: DIFF_TIMEOUT_MS,
    ignoreWhitespace: true,
  });
  const typed = parts?.filter((part) => part.added).flatMap((part) => part.value.split('\n'));
  return typed?.every((line) => result?.includes(line.trim())) ?? false;
}
