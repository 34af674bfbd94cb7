import type { Command } from 'commander';
import type { ForkStatus } from '../../core/measurement';
import type { GuardStatus } from '../../core/protocol';
import { Exit, print, printJson } from '../output';
import { withGuard } from '../with-guard';

export interface Finding {
  subject: string;
  state: 'ok' | 'note' | 'problem';
  lines: string[];
}

function forkFinding(fork: ForkStatus, userFile: string): Finding {
  if (fork.state === 'unavailable') {
    const fallback = `Or put "fork: { backend: off }" in ${userFile}: opaque commands then run under RunGuard alone, not measured.`;
    return {
      subject: 'fork',
      state: 'problem',
      lines: [`No fork here, so opaque commands are blocked: ${fork.cause}.`, fork.remedy, fallback],
    };
  }
  return fork.state === 'working'
    ? { subject: 'fork', state: 'ok', lines: ['A trial run in the fork worked.'] }
    : {
        subject: 'fork',
        state: 'note',
        lines: ['fork.backend is off, so opaque commands are not measured.'],
      };
}

function policyFinding({ policy }: GuardStatus): Finding {
  const problems = policy.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return {
    subject: 'policy',
    state: problems.length > 0 ? 'problem' : 'ok',
    lines: problems.length > 0 ? problems : [`Valid, and based on ${policy.name}.`],
  };
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check, by trying, that everything works here; exits 1 on a problem')
    .option('--json', 'the findings as one object')
    .action(({ json }: { json?: boolean }) =>
      withGuard(async (guard, { stateDir }) => {
        const fork = await guard.call('probeFork', {});
        const status = await guard.call('status', {});
        const ledger = await guard.call('verify', {});
        const findings: Finding[] = [
          {
            subject: 'guard',
            state: 'ok',
            lines: [`Guarding ${status.roots.join(', ')}; its state is in ${stateDir}.`],
          },
          policyFinding(status),
          { subject: 'receipts', state: ledger.intact ? 'ok' : 'problem', lines: [ledger.message] },
          forkFinding(fork, status.policy.userFile),
        ];
        const problem = findings.find((finding) => finding.state === 'problem');
        if (json)
          printJson({
            verdict: problem ? 'BLOCK' : 'ALLOW',
            reason: problem?.lines[0] ?? 'Nothing is wrong.',
            fork,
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
