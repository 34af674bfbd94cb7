import { isAbsolute } from 'node:path';
import type { AgentId, HookEvent, HookVerdict } from '../../core/hook';
import type { Adapter, Exchange, HookReply } from '../adapter';
import { callerOf, eventOf, momentOf } from './caller';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { copilotCli } from './copilot-cli';
import { cursor } from './cursor';
import { Fields } from './fields';
import { gemini } from './gemini';
import { SILENCE, type Firing, type Moment, type Protocol } from './protocol';
import { windsurf } from './windsurf';

/** Claude Code takes no more than 10,000 characters of feedback. */
const MAX_MESSAGE_LENGTH = 9000;

export const ADAPTERS: Record<AgentId, Adapter> = {
  copilot: adapterFor(copilotCli, 30),
  'claude-code': adapterFor(claudeCode, 600),
  codex: adapterFor(codex, 600),
  gemini: adapterFor(gemini, 60),
  // Neither documents its timeout, so these take the shortest known one.
  cursor: adapterFor(cursor, 30),
  windsurf: adapterFor(windsurf, 30),
};

function adapterFor(installed: Protocol, defaultTimeoutSeconds: number): Adapter {
  return {
    defaultTimeoutSeconds,
    read(payload, eventName): Exchange {
      const fields = new Fields(payload, 'the hook payload');
      const event = eventOf(payload, eventName);
      if (!event) throw new Error('the hook payload does not name its event');
      const protocol = callerOf(payload, installed);
      const firing = { payload: fields, event, moment: momentOf(event) };
      return {
        event: hookEventOf(protocol, firing),
        canWithhold: protocol.withholds && firing.moment === 'after',
        answer: (verdict) => replyTo(protocol, firing, verdict),
      };
    },
    refuse(reason, payload, eventName) {
      const protocol = callerOf(payload, installed);
      const moment = momentOf(eventOf(payload, eventName) ?? 'pretooluse');
      return moment === 'before' ? protocol.deny(clipped(reason)) : proceed(protocol, moment);
    },
  };
}

function hookEventOf(protocol: Protocol, firing: Firing): HookEvent {
  const { moment } = firing;
  const origin = { agent: protocol.agent, ...protocol.origin(firing.payload) };
  if ([origin.cwd, origin.root].some((folder) => folder !== undefined && !isAbsolute(folder)))
    throw new Error("the hook payload's folder is not an absolute path");
  if (moment === 'other') return { ...origin, phase: 'other' };
  if (moment === 'stop' || moment === 'end') return { ...origin, phase: 'stop' };

  const { call, cwd = origin.cwd, exitCode, failed, background } = protocol.call(firing, origin.cwd);
  if (moment === 'before')
    return { ...origin, cwd, phase: 'before', call: background ? { ...call, background } : call };
  const hasFailed = moment === 'failure' || failed === true;
  // A background command has only just started, so its window stays open until the turn ends.
  if (background && !hasFailed && exitCode === undefined) return { ...origin, phase: 'other' };
  return { ...origin, cwd, phase: 'after', call, exitCode, failed: hasFailed };
}

function replyTo(protocol: Protocol, { payload, moment }: Firing, verdict: HookVerdict): HookReply {
  if (verdict.kind === 'proceed') return proceed(protocol, moment);
  const message = clipped(verdict.kind === 'deny' ? verdict.reason : verdict.message);
  if (moment === 'before') return protocol.deny(message);
  if (verdict.kind === 'deny') return proceed(protocol, moment);
  if (moment === 'after' || moment === 'failure')
    return protocol.tell(message, verdict.withholds && moment === 'after', moment);
  // A turn that a hook forced never forces another.
  const wasForced =
    payload.flag('stop_hook_active', 'stopHookActive') || Number(payload.get('loop_count')) > 0;
  return moment === 'stop' && !wasForced ? protocol.tellAtStop(message) : proceed(protocol, moment);
}

const proceed = (protocol: Protocol, moment: Moment) => protocol.proceed?.(moment) ?? SILENCE;

/** Never empty, as Codex runs a call that is denied without a reason, and never half a character, as it rejects that JSON. */
const clipped = (message: string) =>
  Buffer.from(message.slice(0, MAX_MESSAGE_LENGTH)).toString().trim() || 'Firebreak refused this call.';
