import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../core/digest';
import type { HookEvent, HookVerdict, ToolCall } from '../../core/hook';
import type { CallTag } from '../../core/proposal';
import type { GuardApi } from '../../core/protocol';
import type { Receipt } from '../../core/receipt';
import { privateFolder } from '../../platform/private-files';
import type { Params } from '../../platform/rpc';
import { settlementOf } from '../answers';
import type { OpenAction, OpenActions } from '../open-actions';
import type { Pipeline } from '../pipeline';
import type { Settler } from '../settler';
import type { Site } from '../site';
import { actionOf, type Expected } from './actions';

type Request = Params<GuardApi, 'hook'>;

const PROCEED: HookVerdict = { kind: 'proceed' };
/** Two hook files fire for one call within this time of each other. */
const ECHO_MS = 5000;
/** The agent must have "waiting for review" in hand before its hook's own deadline. */
const ANSWER_MARGIN_MS = 1000;
const HEARD_EVERY_MS = 5000;

interface Firing {
  call: ToolCall;
  verdict: Promise<HookVerdict>;
  /** The formats that have fired for this call. */
  formats: Set<string | undefined>;
}

export interface HookCallsParts {
  site: Site;
  pipeline: Pipeline;
  settler: Settler;
  actions: OpenActions;
  onChange: () => void;
}

/** Pairs agents' before- and after-events with the pipeline's decisions and RunGuard's windows. */
export class HookCalls {
  private readonly firings = new Map<string, Firing>();
  /** What each open edit is expected to leave, for the later edits of its batch. */
  private readonly expectations = new Map<string, Expected>();
  /** What a conversation has yet to be told. */
  private readonly notices = new Map<string, string[]>();
  private readonly heard = new Map<string, number>();

  constructor(private readonly parts: HookCallsParts) {}

  async handle(request: Request, gone: Promise<void>): Promise<HookVerdict> {
    const { event } = request;
    const conversation = `${event.agent}\n${event.conversation}`;
    this.noteHeard(event.agent);
    if (event.phase === 'other') return PROCEED;
    if (event.phase === 'stop') {
      await this.closeAbandoned(conversation, this.openIn(conversation));
      return this.tell(conversation);
    }
    const tag: CallTag = {
      conversation,
      name: event.call.name,
      lane: event.call.lane,
      key: event.call.id ?? digestOf(event.call.use),
    };
    return this.once(event.phase, tag, event.call, () =>
      event.phase === 'before' ? this.before(event, tag, request, gone) : this.after(event, tag, request),
    );
  }

  /** An agent that loads two hook files fires both. The second firing gets the first one's answer. */
  private once(
    phase: string,
    { conversation, key }: CallTag,
    call: ToolCall,
    decide: () => Promise<HookVerdict>,
  ): Promise<HookVerdict> {
    // An answer holds only for the very same request, whatever id it comes under.
    const identity = digestOf([phase, conversation, key, call.use]);
    const earlier = this.firings.get(identity);
    const isEcho =
      earlier &&
      (call.id !== undefined || call.stamp === earlier.call.stamp || !earlier.formats.has(call.format));
    if (earlier && isEcho) {
      earlier.formats.add(call.format);
      return earlier.verdict;
    }
    // Once a call has ended, an equal one is new, and so is its own end.
    this.firings.delete(digestOf([phase === 'before' ? 'after' : 'before', conversation, key, call.use]));
    const firing = { call, verdict: decide(), formats: new Set([call.format]) };
    this.firings.set(identity, firing);
    const forget = () =>
      setTimeout(
        () => this.firings.get(identity) === firing && this.firings.delete(identity),
        ECHO_MS,
      ).unref();
    firing.verdict.then(forget, forget);
    return firing.verdict;
  }

  /** After a person's verdict or a change of policy, a retry must be judged afresh. */
  forgetAnswers(): void {
    this.firings.clear();
  }

  private async before(
    event: Extract<HookEvent, { phase: 'before' }>,
    tag: CallTag,
    { env, deadline }: Request,
    gone: Promise<void>,
  ): Promise<HookVerdict> {
    const { site, pipeline, actions } = this.parts;
    const open = this.openIn(tag.conversation);
    if (tag.lane !== undefined)
      await this.closeAbandoned(
        tag.conversation,
        open.filter(({ call }) => call?.lane === tag.lane),
      );
    for (const id of this.expectations.keys()) if (!actions.get(id)) this.expectations.delete(id);
    const expected: Expected = new Map(
      open.flatMap(({ receipt }) => [...(this.expectations.get(receipt.id) ?? [])]),
    );

    const action = actionOf(event.call, event.cwd ?? site.workspace.root, site.places.home, expected);
    if (!action) return PROCEED;
    const answer = await pipeline.submit(
      { agent: event.agent, action, env, call: tag },
      { executor: 'agent', deadline: deadline - ANSWER_MARGIN_MS, gone },
    );
    if (answer.admitted && action.kind === 'edit') this.expectations.set(answer.id, expected);
    return answer.admitted ? PROCEED : { kind: 'deny', reason: answer.message };
  }

  private async after(
    { exitCode, failed, call }: Extract<HookEvent, { phase: 'after' }>,
    tag: CallTag,
    { canWithhold }: Request,
  ): Promise<HookVerdict> {
    const open = this.openIn(tag.conversation);
    const action = open.find((each) => each.call?.key === tag.key);
    // A command that fails has still run, so only a failed edit counts as not carried out.
    const ending = { exitCode, failed: failed && call.use.kind === 'edit', withholds: canWithhold };
    const receipt = action && (await this.parts.settler.finish(action.receipt.id, ending));
    return this.tell(tag.conversation, receipt);
  }

  /** Closes windows whose after-event will not come. */
  private async closeAbandoned(conversation: string, abandoned: readonly OpenAction[]): Promise<void> {
    for (const { receipt, edit } of abandoned) {
      const closed = await this.parts.settler.finish(receipt.id, { failed: edit !== undefined });
      if (needsTelling(closed))
        this.notices.set(conversation, [
          ...(this.notices.get(conversation) ?? []),
          `About "${closed.summary.slice(0, 200)}": ${settlementOf(closed).message}`,
        ]);
    }
  }

  private tell(conversation: string, receipt?: Receipt): HookVerdict {
    const own = receipt && needsTelling(receipt) ? [settlementOf(receipt).message] : [];
    const messages = [...own, ...(this.notices.get(conversation) ?? [])];
    this.notices.delete(conversation);
    return messages.length > 0
      ? { kind: 'tell', message: messages.join('\n'), withholds: own.length > 0 }
      : PROCEED;
  }

  private openIn(conversation: string): OpenAction[] {
    return this.parts.actions.all.filter(({ call }) => call?.conversation === conversation);
  }

  /** The file's time is what the panel and `doctor` show as last heard from. */
  private noteHeard(agent: string): void {
    if (Date.now() - (this.heard.get(agent) ?? 0) < HEARD_EVERY_MS) return;
    this.heard.set(agent, Date.now());
    writeFileSync(join(privateFolder(join(this.parts.site.workspace.stateHome, 'heard')), agent), '.', {
      mode: 0o600,
    });
    this.parts.onChange();
  }
}

const needsTelling = ({ outcome }: Receipt) => outcome === 'restored' || outcome === 'held';
