import { basename, join } from 'node:path';
import type { Effect, Hazard } from '../../core/effects';
import { innermost, isInside } from '../../core/paths';
import type { Policy } from '../../core/policy/policy';
import { joinWords } from '../../platform/shell-quote';
import type { Launch, Observation } from '../../sandbox/backend';
import { effectsOfCommand } from '../assess/command-effects';
import type { EffectResolver } from '../assess/effect-resolver';

const MAX_LAUNCHES_READ = 300;
/** Harm that leaves no trace in a fork, because it happens beyond the machine, to a device, or inside Git. */
const UNSEEN_HARM: readonly Hazard[] = [
  'tamper',
  'destroys-system',
  'irreversible',
  'loses-work',
  'policy-block',
  'policy-quarantine',
];
/** The trace shows what these go on to launch, so their own arguments need no reading. */
const LAUNCHERS =
  /^((ba|da|z|k|a)?sh|env|xargs|find|make|node|perl|ruby|python[\d.]*|timeout|sleep|cc1\w*|as|ld|collect2)$/;

/** The settings under HOME that a tool reads for itself. */
const OWN_SETTINGS: [program: RegExp, paths: string[]][] = [
  [/^(npm|npx|pnpm|pnpx|yarn|bun|corepack)(-cli)?(\.c?js)?$/, ['.npmrc']],
  [/^(pip[\d.]*|uv|poetry|twine|go)$/, ['.netrc', '.pypirc', '.config/pypoetry']],
  [/^cargo$/, ['.cargo']],
  [/^(gem|bundle)$/, ['.gem']],
  [/^mvnw?$/, ['.m2']],
  [/^composer$/, ['.composer', '.config/composer']],
  [/^ssh$/, ['.ssh']],
  [/^git(-remote-https?|-credential-store)?$/, ['.netrc', '.git-credentials', '.config/git']],
];

/** Puts the programs that a measured command launched through the same tables as a typed line. */
export class LaunchReader {
  constructor(
    private readonly launches: readonly Launch[],
    private readonly resolver: EffectResolver,
    private readonly policy: Policy,
  ) {}

  async hazards(): Promise<Effect[]> {
    const { roots } = this.resolver.classifier.places;
    const worthReading = this.launches.filter(
      (launch) =>
        !LAUNCHERS.test(basename(launch.program)) &&
        this.isInstalled(launch) &&
        (basename(launch.program) !== 'git' || innermost(launch.cwd, roots)),
    );
    const distinct = new Map(worthReading.map((launch) => [JSON.stringify(launch), launch]));
    const found: Effect[] = [];
    for (const launch of [...distinct.values()].slice(0, MAX_LAUNCHES_READ)) {
      found.push(
        ...(await this.read(launch)).filter(
          (effect) => effect.kind === 'hazard' && UNSEEN_HARM.includes(effect.hazard),
        ),
      );
    }
    return found;
  }

  /** Whether every reader of a secret is its own tool, or a search that would print nothing from it. */
  async isOrdinaryRead({ path, by }: Observation['reads'][number], isTracked: boolean): Promise<boolean> {
    for (const launch of by.map((index) => this.launches[index])) {
      if (!launch || !this.isInstalled(launch)) return false;
      if (
        this.isOwnSetting(path, launch) ||
        (isTracked &&
          basename(launch.program) === 'git' &&
          /^(status|add|commit|update-index)$/.test(launch.argv[1] ?? ''))
      )
        continue;
      if (!/^([ef]?grep|rg|ag)$/.test(basename(launch.program))) return false;
      const effects = await this.read(launch);
      if (effects.some((effect) => effect.kind !== 'file' || effect.class === 'protected')) return false;
    }
    return true;
  }

  private isOwnSetting(path: string, { program, argv }: Launch): boolean {
    const interpreted = /^(node|python[\d.]*|ruby|php)$/.test(basename(program));
    const script = argv[1] === '-m' ? argv[2] : argv[1];
    if (
      interpreted &&
      argv[1] !== '-m' &&
      !this.isInstalled({
        program: script?.startsWith('/') ? script : (this.resolver.classifier.places.roots[0] ?? ''),
      })
    )
      return false;
    const name = basename(interpreted ? (script ?? '') : program);
    return OWN_SETTINGS.some(
      ([tool, paths]) =>
        tool.test(name) &&
        paths.some((own) => isInside(path, join(this.resolver.classifier.places.home, own))),
    );
  }

  /** A project's own script may share its name with a well-known program. */
  private isInstalled({ program }: Pick<Launch, 'program'>): boolean {
    const { classifier } = this.resolver;
    return !innermost(program, classifier.places.roots) || classifier.classOf(program, 'read') === 'scratch';
  }

  private async read({ program, argv, cwd }: Launch): Promise<Effect[]> {
    const action = {
      kind: 'command',
      command: joinWords([basename(program), ...argv.slice(1)]),
      shell: 'posix',
      cwd,
    } as const;
    const env = { HOME: this.resolver.classifier.places.home };
    // The fork has already shown what a launch past the reader's limits does to files.
    return effectsOfCommand(action, env, this.resolver, this.policy).then(
      ({ effects }) => effects,
      () => [],
    );
  }
}
