const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');

/** `make` stands for a command whose effects only RunGuard sees. */
const TRUSTS_MAKE = 'commands: { trust: [make, "make *"] }';
const IN_SRC = { scope: ['src/**'] };

/** Has a command admitted. The test then acts for it, and calls the result to get its receipt. */
async function openCommand(project, command = 'make', extra = IN_SRC) {
  const { id, admitted, message } = await project.call('propose', {
    proposal: project.command(command, extra),
  });
  assert.ok(admitted, message);
  return async () => (await project.call('finish', { id }), project.call('receipt', { id }));
}

/** Reports what a person does, as the editor does. */
async function personAt(project) {
  const window = await project.window();
  const during = async (activity, act) => {
    const id = randomUUID();
    await window.call('beginActivity', { id, activity });
    const result = await act();
    await window.call('endActivity', { id });
    return result;
  };
  const touches = (names, act) =>
    during({ kind: 'files', paths: names.map((name) => project.path(name)) }, act);
  return {
    window,
    touches,
    saves: (name, text) => touches([name], () => project.write(name, text)),
    types: (command, act = () => project.sh(command)) => during({ kind: 'terminal', command }, act),
  };
}

module.exports = { IN_SRC, TRUSTS_MAKE, openCommand, personAt };
