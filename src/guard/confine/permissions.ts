import { digestOf, newId } from '../../core/digest';
import type { Effect } from '../../core/effects';
import { decide } from '../../core/policy/firewall';
import { grantFor, isGranted, type Grant } from '../../core/policy/grants';
import type { Receipt } from '../../core/receipt';
import { Serial } from '../../platform/serial';
import type { Assessor } from '../assess/assessor';
import type { Assessment } from '../contracts';
import { answerOf } from '../execute/answers';
import type { Receipts } from '../receipts/receipts';
import { alwaysAllowingHost } from '../review/always-allow';
import type { ReviewQueue } from '../review/review-queue';
import type { EditorSessions } from '../state/editor-sessions';
import { hostOffer, type Remembered } from '../state/remembered';

const MAX_REFUSALS = 100;
const REASONS_TOLD = 3;

export interface PermissionsParts {
  assessor: Assessor;
  editors: EditorSessions;
  queue: ReviewQueue;
  receipts: Receipts;
  remembered: Remembered;
}

/** Decides what one running command asks for beyond its profile. What a person could allow goes on one card. */
export class Permissions {
  /** What it tried that the policy blocks. */
  readonly blocked: Effect[] = [];
  /** Everything that it was refused. */
  readonly refused: Effect[] = [];
  private readonly answers = new Map<string, Promise<boolean>>();
  private readonly serial = new Serial();
  private card?: { id: string; effects: Effect[] };
  private told = 0;
  private noteOver = () => {};
  private readonly over = new Promise<void>((resolve) => (this.noteOver = resolve));

  constructor(
    private readonly assessment: Assessment,
    readonly grants: Grant[],
    private readonly gone: Promise<void>,
    private readonly parts: PermissionsParts,
  ) {}

  has(effect: Effect): boolean {
    return (
      isGranted(effect, this.grants) ||
      (effect.kind === 'network' && this.parts.remembered.has(hostOffer(effect).key))
    );
  }

  /** The command waits for a person who is there, unless their answer could only serve its next run. */
  request(effect: Effect, { waits = true } = {}): Promise<boolean> {
    const { verdict } = this.decide([effect]);
    if (verdict === 'ALLOW' || this.has(effect)) return Promise.resolve(true);
    const key = JSON.stringify(effect);
    const earlier = this.answers.get(key);
    if (earlier) return earlier;
    if (verdict === 'BLOCK' && this.blocked.length < MAX_REFUSALS) this.blocked.push(effect);
    const asks = verdict === 'QUARANTINE' && this.refused.length < MAX_REFUSALS;
    const answer = asks
      ? this.serial.run(() => this.ask(effect, waits))
      : Promise.resolve(this.refuse(effect));
    this.answers.set(key, answer);
    return answer;
  }

  /** Once the command is over, nothing is left to wait for a person. Its card stays. */
  stopWaiting(): void {
    this.noteOver();
  }

  reasonFor(effect: Effect): string {
    return this.decide([effect]).reason;
  }

  /** What it has been refused since the last call, in words for its agent. */
  async news(): Promise<string | undefined> {
    await this.serial.run(() => {});
    const reasons = [...new Set(this.refused.slice(this.told).map((effect) => this.reasonFor(effect)))];
    this.told = this.refused.length;
    if (reasons.length === 0) return undefined;
    const waiting = this.card && this.parts.queue.get(this.card.id);
    const wayForward = waiting
      ? [`The user can approve that as ${waiting.receipt.id}; then run the command again.`]
      : [];
    return ['Firebreak refused part of this command.', ...reasons.slice(0, REASONS_TOLD), ...wayForward].join(
      ' ',
    );
  }

  private decide(effects: Effect[]) {
    return decide(effects, this.parts.assessor.decisionContext(this.assessment.terms));
  }

  private refuse(effect: Effect): false {
    if (this.refused.length < MAX_REFUSALS) this.refused.push(effect);
    return false;
  }

  private async ask(effect: Effect, waits: boolean): Promise<boolean> {
    if (this.has(effect)) return true;
    const { queue, receipts, editors } = this.parts;
    const { proposal, terms } = this.assessment;
    const isAwaited = (id: string) => queue.get(id) !== undefined && !queue.get(id)?.approvedAt;
    const unanswered = this.card && isAwaited(this.card.id) ? this.card : undefined;
    const effects = [...(unanswered?.effects ?? []), effect];
    const id = unanswered?.id ?? queue.requestFor(effects)?.receipt.id ?? newId();
    this.card = { id, effects };
    const asked: Assessment = {
      ...this.assessment,
      effects,
      learnt: 'observed',
      decision: this.decide(effects),
    };
    const host = effects.length === 1 && effect.kind === 'network' ? effect : undefined;
    const receipt: Receipt = {
      ...(await receipts.draftFor(asked, id)),
      outcome: 'awaiting-review',
      trust: host && hostOffer(host),
      detail: 'The command asked for this while it ran in the sandbox.',
    };
    const always = host && alwaysAllowingHost(host);
    queue.put({
      receipt,
      proposal,
      target: digestOf(effects),
      prior: '',
      sides: [],
      always,
      requests: effects,
    });
    receipts.file(receipt);

    const until = Date.now() + terms.policy.review.wait * 1000;
    const isWorthWaiting = waits && !unanswered && editors.all.length > 0 && until > Date.now();
    const waiting = { executor: 'agent', proposal, until } as const;
    if (
      !isWorthWaiting ||
      !(await queue.wait(id, waiting, Promise.race([this.gone, this.over]), answerOf(receipt))).admitted
    )
      return this.refuse(effect);
    this.grants.push(...effects.map(grantFor));
    return true;
  }

  /** A person may approve a card after the command has moved on from it, while it still runs. */
  takeUpApprovals(): void {
    const item = this.card && this.parts.queue.get(this.card.id);
    if (!item?.approvedAt) return;
    this.grants.push(...(item.requests ?? []).map(grantFor));
    this.card = undefined;
  }
}
