import type { FileEffect, Operation, PathClass } from '../effects';

const DOING: Record<Operation, string> = {
  read: 'Reading',
  create: 'Creating',
  modify: 'Changing',
  delete: 'Deleting',
};

const WHY: Record<PathClass, string> = {
  scratch: 'is restricted by the policy, even for generated files. Describe the change to the user instead.',
  workspace: 'is restricted by the policy for project files. Describe the change to the user instead.',
  sensitive: "touches a file that runs later with the user's authority. Leave it for the user to review.",
  outside: 'reaches outside the workspace. Keep to the workspace or the temp folder.',
  protected:
    "touches a protected path (a secret, Git's history or data that the policy lists). Work without it, or ask the user.",
};

export const describeEffect = (effect: FileEffect, label: (path: string) => string): string =>
  `${effect.renamed && effect.operation === 'delete' ? 'Moving' : DOING[effect.operation]} ${label(effect.path)}`;

export const describeCell = (effect: FileEffect, label: (path: string) => string): string =>
  `${describeEffect(effect, label)} ${WHY[effect.class]}`;

/** "a, b, c and 4 more" */
export function listSome(names: readonly string[], shown = 3): string {
  const rest = names.length - shown;
  return names.slice(0, shown).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
