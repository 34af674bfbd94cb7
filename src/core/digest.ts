import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';

export const sha256 = (content: string | Uint8Array): string => hash('sha256', content);

export const digestOf = (value: unknown): string => sha256(JSON.stringify(value));

export const macOf = (key: Uint8Array, text: string): string =>
  createHmac('sha256', key).update(text).digest('hex');

export function macMatches(key: Uint8Array, text: string, mac: string): boolean {
  const [expected, given] = [Buffer.from(macOf(key, text)), Buffer.from(mac)];
  return expected.length === given.length && timingSafeEqual(expected, given);
}

export const newId = (): string => randomBytes(6).toString('hex');
