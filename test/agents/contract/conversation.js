// Plays an agent's side of a conversation, through whole hook processes.
const assert = require('node:assert/strict');
const { firing, nextId } = require('./callers.js');

function hook(project, agent, { event, payload }, { args = [], ...options } = {}) {
  const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
  return project.cliAsync(['hook', agent, event, ...args], { input, ...options });
}

/** One conversation. `call` gives the events of one tool call, each resolving to what the agent is told. */
function talk(project, caller, session = nextId()) {
  const fire = (moment, tool, { installedAs = caller.agent, ...options }) =>
    hook(project, installedAs, firing(caller, moment, tool, { cwd: project.root, session, ...options }));
  return {
    call(tool, shared) {
      const id = nextId();
      const event = (moment, read) => (options) =>
        fire(moment, tool, { id, ...shared, ...options }).then(read);
      return {
        id,
        before: event('before', caller.denial),
        after: event('after', caller.told),
        failure: event('failure', caller.told),
      };
    },
    stop: () => fire('stop', undefined, {}).then(caller.toldAtStop),
  };
}

const proceeds = async (answer) => assert.equal(await answer, undefined);

module.exports = { hook, proceeds, talk };
