import * as vscode from 'vscode';
import { makeTestCalls, TEST_CALL_LIMIT } from '../../agents/setup/test-call';
import { messageOf } from '../../platform/errors';
import { offersDaytona, sandboxHealth, type SandboxHealth } from '../../text/sandbox-health';
import { uploadNotice } from '../../text/upload-text';
import { HookAgents } from '../panel/hook-agents';
import { stopMeasuring } from '../panel/stop-measuring';
import { offer, tell, type Command } from './context';
import { measureInDaytona, probeTitle } from './daytona';

const withProgress = <Result>(title: string, work: () => Promise<Result>) =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, work);

const IN_DAYTONA = 'Measure in Daytona…';
const UNCONFINED = 'Run Them Unconfined';

export const checkFork: Command = async (context) => {
  const { link, steps } = context;
  await withProgress(probeTitle(await link.call('status', {})), () => link.call('probeFork', {}));
  const status = await link.call('status', {});
  const { fork, policy } = status;
  const health = sandboxHealth(status);
  const { level, summary, limits, remedy, noFork } = health;
  if (fork.state === 'off') return tell('warning', summary);
  if (!noFork?.blocksAll) steps.complete('fork');
  if (!noFork && limits.length === 0) {
    const notice = fork.remote ? ` ${uploadNotice(policy.effective.daytona.url)}` : '';
    return tell('info', `${level === 'staged' ? 'The sandbox' : 'The fork'} works. ${summary}${notice}`);
  }
  const choices = [
    // The first is the default, and Enter must not lead away from a sandbox that works.
    ...(noFork?.blocksAll ? [] : ['OK']),
    ...(offersDaytona(health, fork) ? [IN_DAYTONA] : []),
    ...(noFork?.blocksAll ? [UNCONFINED] : []),
  ];
  const paragraphs = [
    [summary, ...limits].join(' '),
    remedy,
    noFork && `${noFork.cost} ${noFork.remedy}`,
    choices.includes(IN_DAYTONA) &&
      'Or measure commands in Daytona, which uploads the workspace. An allowed command then runs unconfined.',
    choices.includes(UNCONFINED) &&
      'Or let them run untried and unconfined, in every workspace: Firebreak can then put files back afterwards, but cannot stop what a command sends out.',
  ];
  const choice = await vscode.window.showWarningMessage(
    checkTitle(health, fork.remote),
    { modal: true, detail: paragraphs.filter(Boolean).join('\n\n') },
    ...choices,
  );
  if (choice === IN_DAYTONA) return measureInDaytona(context);
  if (choice !== UNCONFINED) return;
  const notice = await stopMeasuring(link);
  if (notice) return tell('warning', notice.text);
  steps.complete('fork');
  tell('warning', sandboxHealth(await link.call('status', {})).summary);
};

function checkTitle({ level, noFork }: SandboxHealth, isRemote?: boolean): string {
  if (isRemote) return 'Measuring in Daytona does not work.';
  if (level === 'none') return 'There is no sandbox on this machine.';
  if (noFork?.blocksAll) return 'There is no fork on this machine.';
  return level === 'staged'
    ? 'The sandbox works, but trials do not.'
    : 'The sandbox works, at the fenced level.';
}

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
