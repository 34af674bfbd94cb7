import { delimiter, dirname } from 'node:path';
import { installLauncher } from '../../platform/launcher';
import { HookAgents } from '../panel/hook-agents';
import { tell, type Command } from './context';

export const addToPath: Command = ({ extension }) => {
  const launcher = installLauncher(HookAgents.shared.machine.stateHome, extension.asAbsolutePath('dist'));
  const variables = extension.environmentVariableCollection;
  variables.description = 'Puts the firebreak command on PATH';
  // A login shell may reset PATH, so shell integration adds it again.
  variables.append('PATH', delimiter + dirname(launcher), {
    applyAtProcessCreation: true,
    applyAtShellIntegration: true,
  });
  tell('info', `New terminals in this workspace have the firebreak command. Elsewhere, run ${launcher}`);
  return Promise.resolve(launcher);
};
