import { REFUSED } from '../../core/proposal';
import { hazard, type Operation } from '../../core/effects';
import { innermost } from '../../core/paths';
import { decide } from '../../core/policy/firewall';
import { mountAt, type FileRules, type Level, type Profile } from '../../core/sandbox/profile';
import { isChosenPort } from '../../core/sandbox/services';
import type { Keep } from '../../platform/capture';
import { askGit, type AskGit } from '../../platform/git';
import type { Channel, Field } from '../../sandbox/linux/channel';
import { endMarked, filesOpenUnder, isWrapper } from '../../sandbox/linux/processes';
import { canonical } from '../../sandbox/relay/names';
import { SELECTING_VARIABLES } from '../../shell/programs/remote/migrations';
import { rememberBlobOf } from '../assess/filtered';
import type { RunContext } from './context';
import { FileGate } from './file-gate';
import { LaunchGate } from './launch-gate';
import { NetworkGate, type Listener } from './network-gate';
import { SeatbeltRun } from './seatbelt-run';
import type { Staging } from './staging';
import type { StandIns } from './stand-ins';
import type { WorktreeGate } from './worktree-gate';
import { WriteLog } from './write-log';

/** A staged command that has listened on a port of its own choice, and been idle this long, is taken for a server. */
const IDLE_MS = 2000;

const variablesOf = (settings: string): Record<string, string> =>
  Object.fromEntries(
    [...settings.matchAll(/(\w+)=([^\0]*)/g)].map(([, name = '', value = '']) => [name, value]),
  );

/** A point at which what a command has done is checked. */
export type Moment =
  /** Its shell has exited. `replaced` is for a staged command's look. */
  | { is: 'exit'; exitCode: number; isRunning: boolean; replaced: string[] }
  /** The last process that it left running has ended. */
  | { is: 'over'; isRunning: false; replaced: string[] }
  | { is: 'interval'; isRunning: true; replaced: string[] }
  /** Its wrapper was killed, or could not start the sandbox. */
  | { is: 'lost'; isRunning: false; cause: string };

/** What the wrapper is to say and exit with. */
export interface Conclusion {
  isKept: boolean;
  message?: string;
}

export interface RunParts {
  context: RunContext;
  channel: Channel;
  profile: Profile;
  mark: number;
  judgedAt: number;
  standIns: StandIns;
  staging?: Staging;
  localRemotes: string[];
  worktrees: WorktreeGate;
  keep: Keep;
  allListeners(): Listener[];
  onStart(pid: number): void;
  /** Seatbelt could not start, because the wrapper is inside another sandbox. */
  onEnclosed(): void;
  reserveToolFolder: (path: string) => boolean;
  /** It is about to write a file that somebody else has changed meanwhile. */
  onOthersEdit(path: string): Promise<void>;
  onMoment(moment: Moment): Promise<Conclusion>;
}

/** The guard's side of one command in the sandbox, from its start until its last process has ended. */
export class ConfinedRun {
  readonly listeners: Listener[] = [];
  readonly files: FileGate;
  readonly writes: WriteLog;
  readonly launches: LaunchGate;
  readonly network: NetworkGate;
  /** Under Seatbelt, the gates are asked only about connections. */
  readonly seatbelt?: SeatbeltRun;
  /** Resolves once it is over, and all of it has been checked. */
  readonly ended: Promise<void>;
  hasStarted = false;
  hasExited = false;
  /** It was ended by Firebreak, which has already accounted for it. */
  isAbandoned = false;
  private isOver = false;
  private failure?: string;
  private lastActive = Date.now();
  private looks: ((replaced: string[] | undefined) => void)[] = [];
  private checks: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: RunParts) {
    const { context, standIns, localRemotes, channel, mark } = parts;
    this.writes = new WriteLog(parts.keep, () => filesOpenUnder(mark), parts.judgedAt);
    this.files = new FileGate(context, {
      isWritable: (path) => mountAt(path, this.rules)?.kind === 'direct',
      isPushedTo: (path) => this.launches.hasPushed && innermost(path, localRemotes) !== undefined,
      onWrite: async (path, manner) => {
        if (this.staging) return;
        if (this.writes.isOthers(path)) await parts.onOthersEdit(path);
        rememberBlobOf(path);
        this.writes.note(path, manner);
      },
    });
    this.launches = new LaunchGate(context, {
      stagedPath: (path) =>
        this.staging ? innermost(path, this.staging.stage.layers) && this.staging.stage.upperOf(path) : path,
      gitView: () => this.gitView(),
      mayPush: () => this.mayPush(),
      onStart: (program) => this.staging && standIns.revealTo(program),
    });
    this.network = new NetworkGate(context, {
      listeners: () => parts.allListeners(),
      mayUpload: () => this.launches.mayUpload,
      holdsSecret: (text) =>
        text.search(context.secrets.pattern) >= 0 ||
        [...context.secrets.masks.keys()].some((form) => text.includes(form)) ||
        standIns.tokens.seenIn(text).length > 0,
    });
    if (context.level === 'seatbelt')
      this.seatbelt = new SeatbeltRun(context, {
        launches: this.launches,
        unread: this.files.unread,
        reserveToolFolder: parts.reserveToolFolder,
      });
    this.ended = channel.closed.then(async () => {
      if (!this.isOver) this.network.close();
      this.listeners.length = 0;
      for (const give of this.looks.splice(0)) give(undefined);
      if (!this.isOver) {
        await (this.seatbelt?.ended() ?? endMarked(mark, isWrapper));
        await this.check({
          is: 'lost',
          isRunning: false,
          cause: this.failure ?? 'it was ended before it had finished',
        });
      }
      await this.checks;
      this.writes.stop();
      this.network.close();
    });
  }

  get context(): RunContext {
    return this.parts.context;
  }

  /** Resolves when its wrapper has gone. */
  get gone(): Promise<void> {
    return this.parts.channel.closed;
  }

  get staging(): Staging | undefined {
    return this.context.level === 'staged' ? this.parts.staging : undefined;
  }

  /** Whether it runs on while its agent does other things, so that its writes cannot wait for its end. */
  get isLasting(): boolean {
    const serves = this.listeners.some(({ port }) => isChosenPort(port));
    const isSettled = serves && Date.now() - this.lastActive > IDLE_MS;
    // A look at work that is half done, such as a hook's temporary stash, would take it for a loss.
    return !this.isOver && !this.isAbandoned && (this.hasExited || isSettled);
  }

  /** Whether it is to be checked now, as it runs on. */
  takeTurn(): boolean {
    const isInBackground = this.hasExited || this.context.assessment.proposal.background === true;
    return this.seatbelt ? this.hasStarted && this.seatbelt.takeTurn(isInBackground) : this.isLasting;
  }

  async serve(verb: string, [first = '', second = '', ...rest]: string[], id: string): Promise<Field[]> {
    const yesIf = (isAllowed: boolean) => [isAllowed ? 'yes' : 'no'];
    const program = (launch = '') => this.launches.programOf(launch);
    this.context.permissions.takeUpApprovals();
    if (verb === 'launch' || verb === 'listens') this.lastActive = Date.now();
    switch (verb) {
      case 'started':
        this.hasStarted = true;
        this.context.level = first as Level;
        this.parts.onStart(Number(second));
        return [];
      case 'failed':
        this.failure = `its sandbox could not start: ${first}`;
        if (second === 'enclosed') this.parts.onEnclosed();
        return [];
      case 'family':
        this.seatbelt?.noteFamily([first, second, ...rest].map(Number));
        return [];
      case 'denied':
        this.seatbelt?.noteDenial(first);
        return [];
      case 'file':
        await this.parts.worktrees.before(second);
        return [
          await this.files.decide(first as Operation | 'link', second, rest[0] ?? '', program(rest[1])),
        ];
      case 'launch':
      case 'launch-with': {
        await this.staging?.watch;
        const fields = [first, second, ...rest];
        const env = verb === 'launch' ? undefined : variablesOf(fields.shift() ?? '');
        const [file = '', cwd = '', parent, ...argv] = fields;
        if (!(await this.parts.worktrees.mayLaunch({ program: file, cwd, argv }))) return ['no'];
        const answer = await this.launches.launch(id, { program: file, cwd, argv, env }, program(parent));
        return answer === 'needs variables' ? ['variables', ...SELECTING_VARIABLES] : yesIf(answer);
      }
      case 'signal':
        return yesIf(await this.launches.signal(Number(first)));
      case 'dial':
        return this.network.dial(first, second, Number(rest[0]), program(rest[1]));
      case 'datagram':
        return yesIf(this.network.datagram(first, Number(second)));
      case 'socket':
        return yesIf(await this.network.socket(first, program(second)));
      case 'listens':
        this.listeners.push({ address: canonical(first), port: Number(second) });
        return ['yes'];
      case 'looked':
        this.looks.shift()?.([first, second, ...rest]);
        return [];
      case 'exited': {
        [this.hasExited, this.isOver] = [true, second === 'over'];
        if (this.isOver) this.windUp();
        const { isKept, message = '' } = await this.check({
          is: 'exit',
          exitCode: Number(first),
          isRunning: !this.isOver,
          replaced: rest,
        });
        return [isKept ? first : REFUSED, message];
      }
      case 'over':
        this.isOver = true;
        this.windUp();
        await this.check({ is: 'over', isRunning: false, replaced: [first, second, ...rest] });
        return [];
      default:
        throw new Error(`the wrapper sent "${verb}", which this guard does not know`);
    }
  }

  async checkMeanwhile(): Promise<void> {
    const replaced = this.staging ? await this.look() : [];
    if (replaced && !this.isOver) await this.check({ is: 'interval', isRunning: true, replaced });
  }

  /** Ends whatever of it still runs, since nothing more that it stages can land. */
  async abandon(): Promise<void> {
    this.isAbandoned = true;
    if (this.isOver) return;
    if (this.seatbelt) this.parts.channel.askToEnd();
    else await endMarked(this.parts.mark, isWrapper);
  }

  /** Ends it as if its wrapper had been killed, so that nothing staged lands. */
  abort(): Promise<void> {
    this.parts.channel.close();
    return this.ended;
  }

  private get rules(): FileRules {
    return (this.staging && this.parts.profile.staged) ?? this.parts.profile.fenced;
  }

  /** Its last connections are decided, and passed on, before its last check. */
  private windUp(): void {
    this.context.permissions.stopWaiting();
    this.checks = this.checks.then(() => this.network.drain());
  }

  private check(moment: Moment): Promise<Conclusion> {
    const conclusion = this.checks.then(() => this.parts.onMoment(moment));
    this.checks = conclusion.catch(console.error);
    return conclusion;
  }

  private look(): Promise<string[] | undefined> {
    if (this.isOver) return Promise.resolve(undefined);
    this.parts.channel.askToLook();
    return Promise.race([
      new Promise<string[] | undefined>((give) => this.looks.push(give)),
      this.parts.channel.closed.then(() => undefined),
    ]);
  }

  private async gitView(): Promise<AskGit | undefined> {
    if (!this.staging) return askGit;
    const replaced = await this.look();
    return replaced && (await this.staging.look(replaced, { isRunning: true })).git;
  }

  /** A push must not carry off what would not be let to land. */
  private async mayPush(): Promise<boolean> {
    const { staging, context } = this;
    const replaced = staging && (await this.look());
    if (!staging || !replaced) return true;
    const { effects } = await staging.look(replaced, { isRunning: true });
    const unapproved = effects.filter((effect) => !context.permissions.has(effect));
    if (decide(unapproved, { policy: context.assessment.terms.policy, label: String }).verdict === 'ALLOW')
      return true;
    const detail = 'It would push while changes that it has made still need review.';
    return context.permissions.request(
      hazard('irreversible', detail, 'Push in a command of its own, afterwards.', 'unreviewed changes'),
      { waits: false },
    );
  }
}
