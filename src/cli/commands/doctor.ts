import type { Command } from 'commander';
import { thisMachine } from '../../agents/setup/agents';
import { detectAgents } from '../../agents/setup/detect';
import { healthOf, launcherWorks } from '../../agents/setup/health';
import { makeTestCalls, TEST_CALL_LIMIT, type TestReport } from '../../agents/setup/test-call';
import type { GuardStatus } from '../../protocol/guard-api';
import { HEALTH_WORDS, type AgentHealth } from '../../protocol/panel/agent-health';
import { progressText, unstoredText, usageText } from '../../text/storage-text';
import { uploadNotice } from '../../text/upload-text';
import { Exit, print, printJson, warn } from '../output';
import { withGuard } from '../with-guard';
import { sandboxFindings } from './doctor-sandbox';

export interface Finding {
  subject: string;
  state: 'ok' | 'note' | 'problem';
  lines: string[];
}

function policyFinding({ policy }: GuardStatus): Finding {
  const problems = policy.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  if (problems.length === 0 && policy.effective.mode === 'observe')
    return {
      subject: 'policy',
      state: 'note',
      lines: [`Observe-only mode: ${policy.name} is recorded, and only tampering is stopped.`],
    };
  return {
    subject: 'policy',
    state: problems.length > 0 ? 'problem' : 'ok',
    lines: problems.length > 0 ? problems : [`Valid, and based on ${policy.name}.`],
  };
}

function storageFinding({ checkpoints }: GuardStatus): Finding {
  const { state, failure, unstored, bytes, quota } = checkpoints;
  const remarks = [
    state === 'taking' && `The first checkpoint is being taken: ${progressText(checkpoints)}`,
    unstored > 0 && unstoredText(checkpoints),
    bytes > quota && 'That is over the quota. Run "firebreak gc", or raise storage.quota.',
  ].filter((remark) => remark !== false);
  return {
    subject: 'storage',
    state: failure ? 'problem' : remarks.length > 0 ? 'note' : 'ok',
    lines: [
      ...(failure ? [`The last checkpoint failed: ${failure}`] : []),
      usageText(checkpoints),
      ...remarks,
    ],
  };
}

function agentFinding(health: AgentHealth): Finding {
  const { id, name, state, problems, lastHeard, blindSpots, wrapping } = health;
  const summary = `${name} is ${HEALTH_WORDS[state]}.`;
  if (state === 'not-connected')
    return { subject: id, state: 'note', lines: [`${summary} Run "firebreak install ${id}".`, ...problems] };
  const isUpgradable = wrapping?.state === 'upgradable';
  return {
    subject: id,
    state: state !== 'connected' ? 'problem' : isUpgradable ? 'note' : 'ok',
    lines: [
      `${summary} ${lastHeard ? `Last heard from at ${lastHeard}.` : 'Not heard from yet.'}`,
      ...problems,
      ...(wrapping ? [wrapping.note] : []),
      ...(isUpgradable ? [`To upgrade, run "firebreak install ${id}".`] : []),
      ...blindSpots.map((spot) => `Blind spot: ${spot}`),
    ],
  };
}

function testFinding({ live, causes, calls }: TestReport): Finding {
  const refusals = calls.filter(({ refused }) => refused).map(({ message }) => message);
  return live
    ? { subject: 'test call', state: 'ok', lines: ['The guard is live.', ...refusals, TEST_CALL_LIMIT] }
    : { subject: 'test call', state: 'problem', lines: [...causes, ...refusals] };
}

async function agentsHealth(stateHome: string, roots: string[]): Promise<AgentHealth[]> {
  const machine = thisMachine(stateHome);
  const healthOptions = { roots, launcherWorks: await launcherWorks(stateHome) };
  return detectAgents(machine).map((agent) => healthOf(agent, machine, healthOptions));
}

const NO_AGENT: Finding = {
  subject: 'agents',
  state: 'note',
  lines: ['No agent that uses hooks was found.'],
};

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check, by trying, that everything works here; exits 1 on a problem')
    .option('--test', "also send a harmless call that must be refused through each agent's hook")
    .option('--json', 'the findings as one object')
    .action(({ json, test }: { json?: boolean; test?: boolean }) =>
      withGuard(async (guard, { stateDir, stateHome }) => {
        const before = await guard.call('status', {});
        if (before.fork.remote)
          warn(`${uploadNotice(before.policy.effective.daytona.url)} Starting a sandbox there for a trial.`);
        const fork = await guard.call('probeFork', {});
        const status = await guard.call('status', {});
        const ledger = await guard.call('verify', {});
        const agents = await agentsHealth(stateHome, status.roots);
        const report = test ? await makeTestCalls(guard, agents, thisMachine(stateHome)) : undefined;
        const findings: Finding[] = [
          {
            subject: 'guard',
            state: 'ok',
            lines: [`Guarding ${status.roots.join(', ')}; its state is in ${stateDir}.`],
          },
          policyFinding(status),
          { subject: 'receipts', state: ledger.intact ? 'ok' : 'problem', lines: [ledger.message] },
          storageFinding(status),
          ...sandboxFindings(status),
          ...(agents.length > 0 ? agents.map(agentFinding) : [NO_AGENT]),
          ...(report ? [testFinding(report)] : []),
        ];
        const problem = findings.find((finding) => finding.state === 'problem');
        if (json)
          printJson({
            verdict: problem ? 'BLOCK' : 'ALLOW',
            reason: problem?.lines[0] ?? 'Nothing is wrong.',
            fork,
            confinement: status.confinement,
            checkpoints: status.checkpoints,
            agents,
            test: report,
            findings,
          });
        else
          print(
            ...findings.flatMap(({ subject, state, lines }) =>
              lines.map(
                (line, at) => `${(at === 0 ? `${state.padEnd(8)}${subject}` : '').padEnd(21)}${line}`,
              ),
            ),
          );
        if (problem) throw new Exit(1);
      }),
    );
}
