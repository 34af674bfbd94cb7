import type { CommandAction } from '../core/proposal';
import { secretsInEnvironment } from '../core/secrets';
import { UNKNOWN } from './call';
import { Files } from './engine/files';
import { Findings, type Reading } from './engine/findings';
import { locate, Stdin, type Line } from './engine/line';
import { ShellState } from './engine/state';
import { runStatement } from './engine/statements';
import { Tree } from './engine/tree';
import { Budget, checkSize } from './limits';
import { readsOfWindowsLine } from './powershell';
import { parseScript } from './syntax/parser';
import type { ShellHost } from './world';

export type { Reading };

/** Works out what a command line would do. It runs nothing. Throws a LimitError past a limit. */
export function readCommand(
  { command, shell, cwd }: CommandAction & { cwd: string },
  env: Record<string, string>,
  shellHost: ShellHost,
): Reading {
  checkSize(command);
  const line = startLine(shellHost, env);
  const { findings } = line;
  const listed = (entries: string[]) =>
    entries.includes(command.trim()) ||
    (shell !== 'posix' && entries.some((entry) => entry === '*' || command.trim().startsWith(`${entry} `)));
  if (listed(shellHost.policy.commands.block))
    findings.hazard(
      'policy-block',
      'The policy blocks this command.',
      'Do the task another way, or ask the user.',
    );
  if (listed(shellHost.policy.commands.quarantine))
    findings.hazard(
      'policy-quarantine',
      'The policy sends this command to review.',
      'Carry on with other work meanwhile.',
    );

  const read = () => {
    if (shell === 'posix') return void line.runText(command, new ShellState(env, cwd), new Stdin());
    const paths = shell === 'other' ? undefined : readsOfWindowsLine(command, shell);
    if (!paths)
      findings.hazard(
        'needs-review',
        "Firebreak reads only plain read-only lines in this shell's language.",
        'Use the edit tools, or a Bash terminal.',
      );
    for (const path of (paths ?? []).flatMap(
      (typed) =>
        locate(line, cwd, typed.replaceAll('\\', '/').replace(/^~(?=\/)/, shellHost.home), true) ?? [],
    ))
      line.files.read(path);
  };
  const { trust, unconfined } = shellHost.policy.commands;
  findings.leavesSandbox = unconfined.includes(command.trim());
  if (findings.leavesSandbox || trust.includes(command.trim())) findings.trusting(read);
  else read();
  return findings.reading;
}

function startLine(shellHost: ShellHost, env: Record<string, string>): Line {
  const budget = new Budget();
  const findings = new Findings();
  const tree = new Tree(shellHost, budget, (why) => findings.opaque(why));
  const line: Line = {
    ...{
      shellHost,
      budget,
      findings,
      tree,
      files: new Files(shellHost, tree, findings),
      memory: new Map(),
      secrets: secretsInEnvironment(env),
    },
    run(statement, state, stdin) {
      budget.step();
      return budget.nested(() => runStatement(line, statement, state, stdin));
    },
    runText(script, state, stdin) {
      if (script.includes(UNKNOWN)) findings.lapse('it runs text that is not known yet');
      return line.run(
        parseScript(shellHost.parser, script.replaceAll(UNKNOWN, '${!unknown}'), budget),
        state,
        stdin,
      );
    },
  };
  return line;
}
