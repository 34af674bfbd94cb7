import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../core/digest';
import { hazard, type Effect } from '../../core/effects';
import { MAX_CHECKPOINT_BYTES } from '../../core/entries';
import type { Policy } from '../../core/policy/policy';
import type { CommandAction } from '../../core/proposal';
import { capture } from '../../platform/capture';
import { UserError } from '../../platform/errors';
import { contentOf, namesIn, statOf } from '../../platform/files';
import { askGitSync, filtersOff } from '../../platform/git';
import { joinWords } from '../../platform/shell-quote';
import { readCommand, type Reading } from '../../shell/read';
import type { Intent, ShellHost } from '../../shell/world';
import type { CommandEffects } from '../contracts';
import { commandKey, type Remembered } from '../state/remembered';
import { bashParser } from './bash-parser';
import type { EffectResolver, Touch } from './effect-resolver';
import { agentChanged, isAgentsScript, scriptDigests } from './scripts';
import { secretsUnder } from './secret-finder';

const MAX_TEXT_BYTES = 256 * 1024;

/** Reads a command against the real tree, and classes what it would do. */
export async function effectsOfCommand(
  action: CommandAction,
  env: Record<string, string>,
  resolver: EffectResolver,
  policy: Policy,
  remembered?: Remembered,
): Promise<CommandEffects> {
  const shellHost = shellHostOf(resolver, policy, await bashParser());
  if (remembered && action.cwd !== undefined) shellHost.remembered = rememberedIn(remembered, resolver);
  const readFrom = (cwd: string) => readCommand({ ...action, cwd }, env, shellHost);
  const reading = readFrom(action.cwd ?? shellHost.roots[0] ?? '');
  const { intents, effects, repositories, scripts, installs, leavesSandbox } = reading;
  const doubts: Effect[] = [];
  const canMeasure = action.cwd !== undefined && policy.fork.backend !== 'off';
  const touches = intents.map((intent): Touch => {
    const disarms = resolver.switches.isDisarmedByIntent(intent);
    if (disarms !== undefined || !canMeasure)
      return {
        ...touchOf(intent),
        disarms: disarms ?? resolver.switches.isSuspect(intent.path, action.command),
      };
    doubts.push(
      hazard('opaque', `Reading cannot tell what it writes to ${intent.path}, which can switch hooks off.`),
    );
    return touchOf(intent);
  });
  const files = await resolver.effectsOf(touches);
  const bookkeeping = [...repositories.keys()].map((repository) =>
    resolver.gitBookkeeping(join(repository, '.git')),
  );
  const all = [...files, ...bookkeeping, ...effects, ...doubts];
  if (action.cwd === undefined && dependsOnFolder(reading, readFrom(join(shellHost.home, 'elsewhere')))) {
    all.push(
      hazard(
        'needs-review',
        "The terminal's folder is not known, so it is unclear what this would change.",
        'Start the command with cd and an absolute path.',
      ),
    );
  }
  return { effects: all, repositories, scripts, installs, leavesSandbox };
}

function rememberedIn(remembered: Remembered, resolver: EffectResolver): ShellHost['remembered'] {
  return (argv, cwd) => {
    const key = commandKey(joinWords(argv), cwd);
    if (!remembered.has(key)) return undefined;
    return (path) =>
      remembered.covers({ key, scripts: scriptDigests([path]) }, () => isAgentsScript(path, resolver));
  };
}

/** Whether a line writes other paths, or is opaque, when it starts somewhere else. */
function dependsOnFolder(here: Reading, there: Reading): boolean {
  const writes = ({ intents, repositories }: Reading) =>
    JSON.stringify([
      intents.filter((intent) => intent.operation !== 'read').map((intent) => intent.path),
      [...repositories.keys()],
    ]);
  return (
    writes(here) !== writes(there) ||
    here.effects.some((effect) => effect.kind === 'hazard' && effect.hazard === 'opaque')
  );
}

/** Content is hashed only where it might be lost. */
function touchOf(intent: Intent): Touch {
  const { operation, path, renamed, discards, replacedBy } = intent;
  const atRisk = discards || replacedBy || (operation === 'delete' && !renamed);
  const measured = atRisk || (operation === 'modify' && (statOf(path)?.size ?? 0) > MAX_CHECKPOINT_BYTES);
  return { ...intent, before: measured ? capture(path, sha256) : undefined };
}

function shellHostOf(resolver: EffectResolver, policy: Policy, parser: ShellHost['parser']): ShellHost {
  const { classifier } = resolver;
  return {
    parser,
    policy,
    home: classifier.places.home,
    roots: classifier.places.roots,
    guardPid: process.pid,
    isAgentsPort: resolver.isAgentsPort,
    classOf: (path, operation) => classifier.classOf(path, operation),
    kindAt(path) {
      const stats = statOf(path);
      return (
        stats &&
        (stats.isFile() ? 'file' : stats.isDirectory() ? 'dir' : stats.isSymbolicLink() ? 'link' : 'other')
      );
    },
    linkTarget: (path) => readlinkSync(path),
    namesIn: (folder) => namesIn(folder) ?? [],
    textAt(path) {
      const stats = statOf(path);
      return stats?.isFile() && stats.size <= MAX_TEXT_BYTES && !/^\/(proc|sys)\//.test(path)
        ? contentOf(path)?.toString()
        : undefined;
    },
    expand(path) {
      try {
        return resolver.expand(path);
      } catch (error) {
        if (error instanceof UserError) return undefined;
        throw error;
      }
    },
    secretsUnder: (folder) => secretsUnder(folder, classifier),
    git: (folder, args, input) => askGitSync(folder, [...filtersOff(folder, args), ...args], input),
    isAgentsWork: (path, text) =>
      resolver.isWhollyAgents(path, { type: 'file', mode: 0, size: text.length, hash: sha256(text) }),
    agentChanged: (path, entries) => agentChanged(path, entries, resolver),
  };
}
