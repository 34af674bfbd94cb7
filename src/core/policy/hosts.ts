import { patternTest } from '../wildcard';
import type { Policy } from './policy';

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d{1,3}){3}|0\.0\.0\.0|\[?::1\]?)$/;

export const isLoopback = (host: string): boolean => LOOPBACK.test(host.toLowerCase());

export const isListedHost = (host: string, port: number | undefined, patterns: readonly string[]): boolean =>
  patterns.some((pattern) =>
    [host.toLowerCase(), `${host.toLowerCase()}:${port}`].some(patternTest(pattern)),
  );

/** Whether a plain fetch from a host needs no review: it is this machine, or the policy lists it. */
export function isApprovedHost(host: string, port: number | undefined, { network }: Policy): boolean {
  return isLoopback(host) || isListedHost(host, port, network.allow);
}
