import * as vscode from 'vscode';
import { makeTestCalls, TEST_CALL_LIMIT } from '../../agents/setup/test-call';
import { messageOf } from '../../platform/errors';
import { uploadNotice } from '../../text/upload-text';
import { HookAgents } from '../panel/hook-agents';
import { stopMeasuring } from '../panel/stop-measuring';
import { offer, tell, type Command } from './context';
import { measureInDaytona, probeTitle } from './daytona';

const withProgress = <Result>(title: string, work: () => Promise<Result>) =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, work);

const IN_DAYTONA = 'Measure in Daytona…';
const UNMEASURED = 'Run Them Unmeasured';

export const checkFork: Command = async (context) => {
  const { link, steps } = context;
  const status = await link.call('status', {});
  const fork = await withProgress(probeTitle(status), () => link.call('probeFork', {}));
  if (fork.state === 'working') {
    steps.complete('fork');
    const notice = fork.remote ? ` ${uploadNotice(status.policy.effective.daytona.url)}` : '';
    return tell('info', `The fork works: a trial command ran in it.${notice}`);
  }
  if (fork.state === 'unavailable') {
    const daytona = fork.remote ? '' : ' Or measure them in Daytona, which uploads the workspace.';
    const detail = `Commands that need measuring are blocked: ${fork.cause}. ${fork.remedy}${daytona} Or let them run unmeasured, in every workspace: Firebreak can then put files back afterwards, but cannot stop what a command sends out.`;
    const choice = await vscode.window.showWarningMessage(
      fork.remote ? 'Measuring in Daytona does not work.' : 'There is no fork on this machine.',
      { modal: true, detail },
      ...(fork.remote ? [UNMEASURED] : [IN_DAYTONA, UNMEASURED]),
    );
    if (choice === IN_DAYTONA) return measureInDaytona(context);
    if (choice !== UNMEASURED) return;
    const notice = await stopMeasuring(link);
    if (notice) return tell('warning', notice.text);
    steps.complete('fork');
  }
  tell('warning', 'Your policy has fork.backend: off, so opaque commands run without being measured.');
};

export const testGuard: Command = async ({ link, steps, agents }) => {
  const hooked = HookAgents.shared;
  const report = await withProgress('Making a test call', async () => {
    await hooked.probe();
    return makeTestCalls(link, hooked.health, hooked.machine);
  }).then(undefined, (error) => ({ live: false, causes: [messageOf(error)], calls: [] }));

  const refusals = report.calls.filter(({ refused }) => refused).map(({ message }) => message);
  const untested = agents.interceptions
    .filter(({ state }) => state === 'intercepted')
    .map(({ name }) => `${name} is intercepted, which this call cannot test.`);
  if (report.live) steps.complete('test');
  const lines = report.live
    ? ['The guard is live.', ...refusals, ...untested, TEST_CALL_LIMIT]
    : ['The test failed.', ...report.causes, ...refusals, ...untested];
  // A notification with a button stays open and is shown whole.
  void offer(report.live ? 'info' : 'error', lines.join(' '), ...nextStep(report.calls.length > 0));
  return report;
};

const nextStep = (hasCalls: boolean): [label: string, command: string] =>
  hasCalls ? ['Show Panel', 'firebreak.showPanel'] : ['Connect Agents', 'firebreak.connectAgents'];
