import { patternTest } from '../wildcard';
import type { Policy } from './policy';

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d{1,3}){3}|0\.0\.0\.0|\[?::1\]?)$/;

export const isLoopback = (host: string): boolean => LOOPBACK.test(host.toLowerCase());

/** Whether a plain fetch from a host needs no review: it is this machine, or the policy lists it. */
export function isApprovedHost(host: string, port: number | undefined, { network }: Policy): boolean {
  const name = host.toLowerCase();
  return (
    isLoopback(name) || network.allow.some((pattern) => [name, `${name}:${port}`].some(patternTest(pattern)))
  );
}
