import * as vscode from 'vscode';
import type { GuardStatus } from '../../protocol/guard-api';
import { uploadStatement } from '../../text/upload-text';
import { inertLine } from '../../text/visible-text';
import { askModally, tell, type Command, type CommandContext } from './context';

/** The key's name in SecretStorage. */
export const DAYTONA_KEY = 'daytona.apiKey';

const askForKey = async (prompt: string): Promise<string | undefined> =>
  (
    await vscode.window.showInputBox({
      title: 'Daytona API Key',
      prompt,
      password: true,
      ignoreFocusOut: true,
      validateInput: (key) =>
        /^[!-~]{0,1000}$/.test(key.trim())
          ? undefined
          : 'A key is one word of at most 1,000 ASCII characters.',
    })
  )?.trim();

/** What the progress of a probe is called, so that renting a sandbox is never silent. */
export const probeTitle = ({ fork, policy }: Pick<GuardStatus, 'fork' | 'policy'>): string =>
  fork.remote ? inertLine(`Starting a sandbox at ${policy.effective.daytona.url}`) : 'Trying the sandbox';

async function tryDaytona({ link, steps }: CommandContext): Promise<void> {
  const status = await link.call('status', {});
  const fork = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: probeTitle(status) },
    () => link.call('probeFork', {}),
  );
  if (fork.state === 'unavailable')
    return tell('error', `Opaque commands are blocked: ${fork.cause}. ${fork.remedy}`);
  if (fork.state !== 'working' || !fork.remote) return;
  steps.complete('fork');
  tell('info', 'Daytona works: a trial command ran there.');
}

export const measureInDaytona: Command = async (context) => {
  const { link, extension } = context;
  const { problems, effective } = (await link.call('status', {})).policy;
  // A broken file may name another address than the one that the dialog would show.
  if (problems[0])
    return tell(
      'error',
      `Mend the policy first. ${problems[0].file}:${problems[0].line}: ${problems[0].message}`,
    );
  const { url } = effective.daytona;
  const detail = `${uploadStatement(url)}\n\nA trial starts a sandbox now. The first command to be measured uploads the workspace. Daytona takes the place of this machine's sandbox, so an allowed command runs unconfined.`;
  if (!(await askModally('Upload your workspaces to Daytona?', detail, 'Upload and Measure'))) return;

  if (!(await extension.secrets.get(DAYTONA_KEY))) {
    const inEnvironment = Boolean(process.env.DAYTONA_API_KEY?.trim());
    const key = await askForKey(
      `It is kept in the editor's secret storage.${inEnvironment ? ' Leave it empty to use DAYTONA_API_KEY.' : ''}`,
    );
    if (key) await extension.secrets.store(DAYTONA_KEY, key);
    else if (key === undefined || !inEnvironment)
      return tell('info', 'No key was given, so nothing was changed or uploaded.');
  }

  if ((await link.call('status', {})).policy.effective.daytona.url !== url)
    return tell('warning', 'daytona.url changed meanwhile, so fork.backend was left as it was.');
  const now = await link.call('setPolicy', { key: 'fork.backend', value: 'daytona' });
  if (now.effective.fork.backend === 'daytona') return tryDaytona(context);
  tell(
    'warning',
    `${now.userFile} now has fork.backend: daytona, but a policy error or this workspace's policy overrides it.`,
  );
};

export const setDaytonaKey: Command = async (context) => {
  const { link, extension } = context;
  const key = await askForKey("It is kept in the editor's secret storage. Leave it empty to remove it.");
  if (key === undefined) return;
  await (key ? extension.secrets.store(DAYTONA_KEY, key) : extension.secrets.delete(DAYTONA_KEY));
  tell('info', `The Daytona API key is ${key ? 'stored' : 'removed'}.`);
  // The guard keeps the last key that it was given, and the sandbox rented with it, until it next measures.
  if (link.state.kind === 'up' && link.state.status.fork.remote) await tryDaytona(context);
};
