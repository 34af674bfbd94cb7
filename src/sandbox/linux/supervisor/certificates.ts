import { generateKeyPairSync, randomBytes, sign, type KeyObject } from 'node:crypto';
import { isIPv4 } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';

/** One DER value. Node can sign and export keys, but cannot assemble a certificate. */
function der(tag: number, ...contents: Buffer[]): Buffer {
  const body = Buffer.concat(contents);
  const length =
    body.length < 0x80
      ? [body.length]
      : body.length < 0x100
        ? [0x81, body.length]
        : [0x82, body.length >> 8, body.length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...contents: Buffer[]) => der(0x30, ...contents);
const oid = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
const TRUE = der(0x01, Buffer.from([0xff]));
const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const nameOf = (common: string) =>
  sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from(common)))));
const extension = (id: string, value: Buffer, critical = false) =>
  sequence(oid(id), ...(critical ? [TRUE] : []), der(0x04, value));
const timeIn = (days: number) =>
  der(
    0x17,
    Buffer.from(new Date(Date.now() + days * 86_400_000).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, '')),
  );

const AUTHORITY = 'Firebreak fork';
const KEY_ID = randomBytes(20);

/** A certificate authority that only the fork trusts, so that what a command sends over HTTPS can be read. */
export class ThrowawayAuthority {
  private readonly keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  private readonly serverKeys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  readonly pem = this.certify(AUTHORITY, this.keys.publicKey, [
    extension('551d13', sequence(TRUE), true),
    extension('551d0f', der(0x03, Buffer.from([0x01, 0x06])), true),
    extension('551d0e', der(0x04, KEY_ID)),
  ]);

  contextFor(host: string): SecureContext {
    const name = isIPv4(host)
      ? der(0x87, Buffer.from(host.split('.').map(Number)))
      : der(0x82, Buffer.from(host.slice(0, 253)));
    const cert = this.certify('server', this.serverKeys.publicKey, [
      extension('551d11', sequence(name)),
      extension('551d23', sequence(der(0x80, KEY_ID))),
    ]);
    return createSecureContext({
      cert,
      key: this.serverKeys.privateKey.export({ type: 'pkcs8', format: 'pem' }),
    });
  }

  private certify(subject: string, key: KeyObject, extensions: Buffer[]): string {
    const fields = sequence(
      der(0xa0, der(0x02, Buffer.from([2]))),
      der(0x02, Buffer.from([1]), randomBytes(8)),
      ECDSA_WITH_SHA256,
      nameOf(AUTHORITY),
      sequence(timeIn(-1), timeIn(300)),
      nameOf(subject),
      key.export({ type: 'spki', format: 'der' }),
      der(0xa3, sequence(...extensions)),
    );
    const certificate = sequence(
      fields,
      ECDSA_WITH_SHA256,
      der(0x03, Buffer.from([0]), sign('sha256', fields, this.keys.privateKey)),
    );
    return `-----BEGIN CERTIFICATE-----\n${certificate.toString('base64').replace(/.{64}(?=.)/g, '$&\n')}\n-----END CERTIFICATE-----\n`;
  }
}
