import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { codeOf } from '../../platform/errors';
import { privateFolder } from '../../platform/private-files';
import { defaultStateHome } from '../../platform/workspace';
import { inertLine } from '../../text/visible-text';
import { tell, type Command } from './context';

const POLICY_TEMPLATE = `# Your Firebreak policy, for every workspace. Saving it applies it.
version: 1
extends: balanced # or strict, or read-only

# scope: ["src/**", "test/**"] # what agents may change without review
# paths:
#   protected: ["data/**"]
# commands:
#   trust: ["npm test"]
# review:
#   wait: 120 # seconds an agent waits for you
`;

export const openPolicy: Command = async ({ link }) => {
  const file =
    link.state.kind === 'up' ? link.state.status.policy.userFile : join(defaultStateHome(), 'policy.yaml');
  privateFolder(dirname(file));
  try {
    writeFileSync(file, POLICY_TEMPLATE, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  await vscode.window.showTextDocument(vscode.Uri.file(file));
};

interface Manifest {
  displayName?: string;
  main?: string;
  isBuiltin?: boolean;
}

/** The ids in the user's own settings. */
export function guardedExtensions(): string[] {
  const stored = vscode.workspace
    .getConfiguration('firebreak')
    .inspect<unknown>('guardedExtensions')?.globalValue;
  return Array.isArray(stored) ? stored.filter((id) => typeof id === 'string') : [];
}

export const setGuardedExtensions = (ids: string[]): Thenable<void> =>
  vscode.workspace
    .getConfiguration('firebreak')
    .update('guardedExtensions', ids, vscode.ConfigurationTarget.Global);

export const chooseExtensions: Command = async () => {
  const chosen = guardedExtensions();
  const candidates = vscode.extensions.all.filter(({ id, packageJSON }) => {
    const { main, isBuiltin } = packageJSON as Manifest;
    return main && !isBuiltin && id !== 'firebreak.firebreak';
  });
  // Ids ignore letter case. One that is chosen but not installed stays on offer, so that it is not dropped.
  const ids = new Map([...chosen, ...candidates.map(({ id }) => id)].map((id) => [id.toLowerCase(), id]));
  if (!ids.size) return tell('info', 'No other extension is installed. Install your coding agent first.');

  const picks = [...ids].map(([key, id]) => {
    const manifest = vscode.extensions.getExtension(id)?.packageJSON as Manifest | undefined;
    return {
      id,
      label: inertLine(manifest?.displayName ?? id),
      description: manifest ? id : 'not installed',
      picked: chosen.some((other) => other.toLowerCase() === key),
    };
  });
  const picked = await vscode.window.showQuickPick(picks, {
    title: 'Extensions to Guard',
    placeHolder: 'Their edits and terminal commands will go through Firebreak',
    canPickMany: true,
    matchOnDescription: true,
  });
  if (picked) await setGuardedExtensions(picked.map(({ id }) => id));
};
