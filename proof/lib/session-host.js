// Hosts the session that the editor's tools and API hand out. A session runs commands in its own
// process's environment, so it needs a process with the throwaway HOME.
require('tsx/cjs');
const { connect } = require('../../src/client/connect.ts');
const { openSession } = require('../../src/cooperative/session.ts');
const { workspaceAround } = require('../../src/platform/workspace.ts');

const [dist] = process.argv.slice(2);
const session = openSession('cooperative', {
  folder: () => process.cwd(),
  connect: () => connect(workspaceAround(process.cwd()), { dist }),
  closing: new AbortController().signal,
});

process.on('message', ([method, input]) =>
  session[method](input).then(
    (result) => process.send(result),
    (error) => process.send({ error: error.message }),
  ),
);
