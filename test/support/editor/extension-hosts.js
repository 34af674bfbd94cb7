const { setTimeout: sleep } = require('node:timers/promises');
const { descendantsOf, kill } = require('../../../scripts/lib/processes');

/** VS Code gives extensions five seconds to deactivate. */
const LEAVING_MS = 10_000;

const extensionHosts = (server) =>
  descendantsOf(server.pid)
    .filter(({ line }) => line.includes('--type=extensionHost'))
    .map(({ pid }) => pid);

/** Returns when these hosts of closed windows are gone. One that missed its page's last message would wait hours for it. */
async function endExtensionHosts(server, pids) {
  for (const deadline = Date.now() + LEAVING_MS; ; await sleep(100)) {
    const left = extensionHosts(server).filter((pid) => pids.includes(pid));
    if (left.length === 0) return;
    if (Date.now() > deadline) for (const pid of left) kill(pid);
  }
}

module.exports = { endExtensionHosts, extensionHosts };
