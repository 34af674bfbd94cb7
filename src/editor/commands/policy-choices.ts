import * as vscode from 'vscode';
import type { Policy } from '../../core/policy/policy';
import { askModally, tell, type Command } from './context';

const POLICIES: Record<Policy['name'], string> = {
  balanced: 'Work in the project goes ahead. Secrets, CI files and writes outside it stop.',
  strict: 'Every delete is reviewed. Secrets, and writes outside the project, are blocked.',
  'read-only': 'Agents may read the project, and not change it.',
};

export const choosePolicy: Command = async ({ link, steps }) => {
  const { policy } = await link.call('status', {});
  const picks = (Object.keys(POLICIES) as Policy['name'][]).map((label) => ({
    label,
    detail: POLICIES[label],
    description: label === policy.name ? 'in force' : undefined,
  }));
  const picked = await vscode.window.showQuickPick(picks, {
    title: 'Choose Policy',
    placeHolder: 'It applies to every workspace. The rest of your policy file stays',
  });
  if (!picked) return;
  const { problems } = await link.call('setPolicy', { key: 'extends', value: picked.label });
  if (problems[0])
    return tell(
      'error',
      `The policy has an error. ${problems[0].file}:${problems[0].line}: ${problems[0].message}`,
    );
  steps.complete('policy');
  tell('info', `Your policy is now based on ${picked.label}.`);
};

export const startObserving: Command = async ({ link }) => {
  await link.call('status', {});
  const detail =
    'In every workspace, agents will be free to do what Firebreak would stop, such as deleting your files or reading secrets, and nothing will be restored. Verdicts are still recorded, and tampering with Firebreak is still refused.';
  if (await askModally('Switch on observe-only mode?', detail, 'Observe Only'))
    await link.call('setPolicy', { key: 'mode', value: 'observe' });
};

export const stopObserving: Command = ({ link }) => link.call('setPolicy', { key: 'mode', value: 'enforce' });
