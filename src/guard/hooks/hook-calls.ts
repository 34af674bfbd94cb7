import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TEST_CONVERSATION } from '../../core/agents/test-call';
import { digestOf } from '../../core/digest';
import type { HookEvent, HookVerdict, ToolCall } from '../../core/hook';
import type { CallTag } from '../../core/proposal';
import type { Receipt } from '../../core/receipt';
import { privateFolder } from '../../platform/private-files';
import type { Params } from '../../platform/rpc';
import type { GuardApi } from '../../protocol/guard-api';
import type { Wrappers } from '../confine/wrappers';
import { finishResultOf } from '../execute/answers';
import type { Pipeline } from '../pipeline';
import type { OpenAction, OpenActions } from '../state/open-actions';
import type { WorkspaceInfo } from '../state/workspace-info';
import type { Verifier } from '../verify/verifier';
import { actionOf } from './actions';
import { Batch, stillToCome, type Expected } from './batch';
import { Firings } from './firings';
import { TerminalFolders } from './terminal-folders';

type Request = Params<GuardApi, 'hook'>;

const PROCEED: HookVerdict = { kind: 'proceed' };
const AFTER_THE_EDITS: HookVerdict = {
  kind: 'deny',
  reason:
    'Firebreak cannot judge this command until the edits sent with it are on disk. Nothing is wrong with it: send it again now, by itself.',
};
/** The agent must have "waiting for review" in hand before its hook's own deadline. */
const ANSWER_MARGIN_MS = 1000;
const MAX_NOTICES = 10;
const HEARD_EVERY_MS = 5000;

export interface HookCallsParts {
  workspaceInfo: WorkspaceInfo;
  pipeline: Pipeline;
  verifier: Verifier;
  wrappers: Wrappers;
  actions: OpenActions;
  onChange: () => void;
}

/** Pairs agents' before- and after-events with the pipeline's decisions and RunGuard's checkpoints. */
export class HookCalls {
  private readonly firings = new Firings();
  /** What each open edit is expected to leave, for the later edits of its batch. */
  private readonly expectations = new Map<string, Expected>();
  /** What a conversation has yet to be told. */
  private readonly notices = new Map<string, string[]>();
  /** The conversations whose commands have missed the wrapper, and so are tried first from now on. */
  private readonly droppedWrappers = new Set<string>();
  private readonly heard = new Map<string, number>();
  private readonly terminals: TerminalFolders;

  constructor(private readonly parts: HookCallsParts) {
    this.terminals = new TerminalFolders(parts.workspaceInfo.workspace.stateDir);
  }

  async handle(request: Request, gone: Promise<void>): Promise<HookVerdict> {
    const { event } = request;
    const conversation = `${event.agent}\n${event.conversation}`;
    if (!event.conversation.startsWith(TEST_CONVERSATION)) this.noteHeard(event.agent);
    if (event.phase === 'other') return PROCEED;
    if (event.phase === 'stop') {
      await this.closeAbandoned(conversation, this.openIn(conversation));
      return this.tell(conversation);
    }
    const tag: CallTag = {
      conversation,
      name: event.call.name,
      lane: event.call.lane,
      key: keyOf(event.call),
    };
    return this.firings.once(event, tag, () =>
      event.phase === 'before' ? this.before(event, tag, request, gone) : this.after(event, tag, request),
    );
  }

  /** Keeps something to tell a conversation at its next call. */
  note(conversation: string, notice: string): void {
    this.notices.set(conversation, [...(this.notices.get(conversation) ?? []).slice(-MAX_NOTICES), notice]);
  }

  /** After a person's verdict or a change of policy, a retry must be judged afresh. */
  forgetAnswers(): void {
    this.firings.forgetRefusals();
  }

  private async before(
    event: Extract<HookEvent, { phase: 'before' }>,
    tag: CallTag,
    { env, deadline, wraps }: Request,
    gone: Promise<void>,
  ): Promise<HookVerdict> {
    const { workspaceInfo, pipeline, actions } = this.parts;
    if (tag.lane !== undefined)
      await this.closeAbandoned(
        tag.conversation,
        this.openIn(tag.conversation).filter(({ call }) => call?.lane === tag.lane),
      );
    // A command must not build on, commit or push what one in the background has drifted.
    if (event.call.use.kind === 'command')
      for (const open of this.openIn(tag.conversation))
        if (open.receipt.learnt !== 'read' && actions.get(open.receipt.id))
          this.noteIfDrifted(tag.conversation, await this.parts.verifier.checkMeanwhile(open));
    for (const id of this.expectations.keys()) if (!actions.get(id)) this.expectations.delete(id);
    // An edit in a lane is over before the next call is made, whether or not it worked.
    const coming = this.openIn(tag.conversation).flatMap(({ receipt, call }) =>
      call?.lane === undefined ? (this.expectations.get(receipt.id) ?? []) : [],
    );
    // Such a command would be judged by the scripts that those edits are about to replace.
    if (event.call.use.kind === 'command' && coming.some((expected) => stillToCome(expected).length > 0))
      return AFTER_THE_EDITS;

    const batch = new Batch(coming);
    const folder = event.cwd ?? workspaceInfo.workspace.root;
    const action = actionOf(event.call, folder, workspaceInfo.places.home, batch);
    if (!action) return PROCEED;
    if (action.kind === 'command' && action.cwd === undefined && !this.terminals.hasMoved(tag.conversation))
      action.cwd = folder;
    const answer = await pipeline.begin(
      {
        agent: event.agent,
        action,
        env,
        call: tag,
        wraps: wraps === true && !this.droppedWrappers.has(tag.conversation),
        background: event.call.background,
      },
      { executor: 'agent', deadline: deadline - ANSWER_MARGIN_MS, gone },
    );
    if (answer.admitted && action.kind === 'edit') this.expectations.set(answer.id, batch.expected);
    if (answer.admitted && action.kind === 'command')
      this.terminals.noteAdmitted(tag.conversation, action.command, folder);
    return answer.admitted
      ? { kind: 'proceed', ticket: answer.ticket }
      : { kind: 'deny', reason: answer.message };
  }

  private async after(
    { exitCode, failed, call }: Extract<HookEvent, { phase: 'after' }>,
    tag: CallTag,
    { canWithhold }: Request,
  ): Promise<HookVerdict> {
    const matching = this.openIn(tag.conversation).filter((each) => each.call?.key === tag.key);
    // With no id, equal calls end one at a time.
    const ended = call.id === undefined ? matching.slice(0, 1) : matching;
    // A command that fails has still run, so only a failed edit counts as not carried out.
    const ending = { exitCode, failed: failed && call.use.kind === 'edit', withholds: canWithhold };
    const receipts: Receipt[] = [];
    for (const { receipt } of ended) receipts.push(await this.parts.pipeline.finish(receipt.id, ending));
    if (receipts.some(({ confinement }) => confinement === 'unconfined'))
      this.droppedWrappers.add(tag.conversation);
    return this.tell(tag.conversation, receipts);
  }

  /** Closes checkpoints whose after-event will not come. */
  private async closeAbandoned(conversation: string, abandoned: readonly OpenAction[]): Promise<void> {
    for (const { receipt, edit, call } of abandoned) {
      if (call) this.firings.forget(call);
      this.noteIfDrifted(
        conversation,
        await this.parts.pipeline.finish(receipt.id, { failed: edit !== undefined, abandoned: true }),
      );
    }
  }

  private noteIfDrifted(conversation: string, receipt: Receipt | undefined): void {
    if (!receipt || !needsTelling(receipt)) return;
    this.note(conversation, `About "${receipt.summary.slice(0, 200)}": ${messageAbout(receipt)}`);
  }

  private tell(conversation: string, receipts: readonly Receipt[] = []): HookVerdict {
    const own = receipts.filter(needsTelling).map(messageAbout);
    const messages = [...own, ...(this.notices.get(conversation) ?? [])];
    this.notices.delete(conversation);
    return messages.length > 0
      ? { kind: 'tell', message: messages.join('\n'), withholds: receipts.some(isUndone) }
      : PROCEED;
  }

  /** A command in the sandbox is not among them: its wrapper reports its end. */
  private openIn(conversation: string): OpenAction[] {
    const { actions, wrappers } = this.parts;
    return actions.all.filter(
      ({ call, receipt }) => call?.conversation === conversation && !wrappers.isRunning(receipt.id),
    );
  }

  /** The file's time is what the panel and `doctor` show as last heard from. */
  private noteHeard(agent: string): void {
    if (Date.now() - (this.heard.get(agent) ?? 0) < HEARD_EVERY_MS) return;
    this.heard.set(agent, Date.now());
    writeFileSync(
      join(privateFolder(join(this.parts.workspaceInfo.workspace.stateHome, 'heard')), agent),
      '.',
      {
        mode: 0o600,
      },
    );
    this.parts.onChange();
  }
}

/** An after-event may give a command's folder differently, or not at all. */
const keyOf = ({ id, name, use }: ToolCall) =>
  id ?? digestOf([name, use.kind === 'command' ? use.command : use]);

const isUndone = ({ outcome }: Receipt) => outcome === 'restored' || outcome === 'held';

const needsTelling = (receipt: Receipt) => isUndone(receipt) || receipt.confinement === 'unconfined';

const messageAbout = (receipt: Receipt) => finishResultOf(receipt).message ?? `Firebreak: ${receipt.detail}`;
