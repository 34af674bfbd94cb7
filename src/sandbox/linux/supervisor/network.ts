import { readFileSync } from 'node:fs';
import { statOf } from '../../../platform/files';
import type { Connection, Observation } from '../../backend';
import { RESOLVER, type Recorder } from './recorder';
import { hostNetworkTable } from './sandbox';
import type { Trace } from './trace';

const LOOPBACK = /^(::ffff:)?(127\.(?!77\.)|0\.0\.0\.0$)|^::1?$/;
/** The C library and loggers try these, and carry on without them. */
const OPTIONAL_SOCKET = /\/(nscd|systemd\/(journal|userdb|resolve)|sss\/pipes|avahi-daemon)\/|^\/dev\/log$/;
const FIRST_EPHEMERAL_PORT = 32768;

/** How many TCP connections have been refused in the fork's namespace. */
export function refusedCount(): number {
  const [names = [], values = []] = readFileSync('/proc/self/net/snmp', 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('Tcp:'))
    .map((line) => line.split(' '));
  return Number(values[names.indexOf('AttemptFails')]);
}

/** Joins what the trace saw being dialled with what the recorder was sent. */
export async function networkUse(
  trace: Trace,
  recorder: Recorder,
  sawRefusal: boolean,
): Promise<Pick<Observation, 'connections' | 'gaps'>> {
  const { records, hosts } = await recorder.drain();
  const connections: Connection[] = [];
  const gaps = new Set<string>();
  const unclaimed = new Set(records.filter((record) => record.protocol !== 'dns'));

  for (const { address, port, datagram } of trace.dials.values()) {
    if (port === undefined) {
      const isServed = address.startsWith('@')
        ? // From another machine, there is no telling.
          trace.touches !== undefined || hostNetworkTable('unix').includes(address)
        : statOf(address)?.isSocket();
      if (isServed && !OPTIONAL_SOCKET.test(address)) gaps.add(`it needs the local service at ${address}`);
    } else if (LOOPBACK.test(address)) {
      if (!datagram && port > 0 && isMissingService(port, trace, sawRefusal))
        gaps.add(`it needs a local service on port ${port}`);
      for (const record of unclaimed) if (record.host === address) unclaimed.delete(record);
    } else if (port > 0 && !(address.endsWith(RESOLVER) && port === 53)) {
      const bare = address.replace(/^::ffff:/, '');
      const host = hosts.get(bare) ?? bare;
      const caught = [...unclaimed].filter((record) =>
        record.port === undefined
          ? !datagram && port !== 80 && port !== 443 && [host, ''].includes(record.host)
          : record.host === host && record.port === port,
      );
      for (const record of caught) unclaimed.delete(record);
      connections.push(
        ...(caught.length > 0 ? caught : [{ protocol: datagram ? ('udp' as const) : ('tcp' as const) }]).map(
          (record) => ({ ...record, host, port }),
        ),
      );
    }
  }
  const lookups = records.filter(
    ({ protocol, host }) => protocol === 'dns' && !connections.some((connection) => connection.host === host),
  );
  return {
    connections: [...connections, ...[...unclaimed].filter((record) => record.host), ...lookups],
    gaps: [...gaps],
  };
}

/** A test's own server is no egress, and neither is its being refused before that server is up. */
function isMissingService(port: number, { boundPorts }: Trace, sawRefusal: boolean): boolean {
  if (boundPorts.has(port)) return false;
  if (port === 80 || port === 443) return true;
  if (!sawRefusal) return false;
  if (!boundPorts.has(0) || port < FIRST_EPHEMERAL_PORT) return true;
  const listening = new RegExp(`:${port.toString(16).toUpperCase().padStart(4, '0')} \\S+ 0A `);
  return listening.test(hostNetworkTable('tcp') + hostNetworkTable('tcp6'));
}
