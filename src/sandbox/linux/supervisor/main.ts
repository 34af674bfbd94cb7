import { Socket } from 'node:net';
import { Peer } from '../../../platform/rpc';
import type { SupervisorApi } from '../protocol';
import { createSupervisor } from './supervisor';

const supervisor = createSupervisor();
const guard = new Peer(new Socket({ fd: 3 }), (method, params) =>
  supervisor[method as keyof SupervisorApi](params as never),
);

// With the guard gone, nothing may be left running.
void guard.closed.then(async () => {
  await supervisor.cancel({});
  process.exit();
});
