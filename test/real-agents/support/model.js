const { once } = require('node:events');
const { createServer } = require('node:http');
const { text } = require('node:stream/consumers');

const stringsIn = (value) =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/**
 * A model on loopback that makes these tool calls, one a turn, and then stops.
 * `onResult(index, told)` gets all that the agent sent back after a call, before the next call is made.
 */
async function startModel(wire, calls, onResult) {
  let answered = 0;

  async function answer(request, response) {
    const raw = await text(request);
    if (request.method !== 'POST' || !wire.path.test(request.url)) return response.writeHead(404).end();
    const body = JSON.parse(raw);
    const history = wire.history(body);
    // Counting calls, not requests, keeps a retry or a request for a title from using up a step.
    const made = history.filter(wire.isCall).length;
    const offersTools = body.tools?.length > 0;
    if (offersTools && made > answered) {
      answered = made;
      onResult(made - 1, stringsIn(history.slice(history.findLastIndex(wire.isCall) + 1)).join('\n'));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(wire.events(offersTools ? calls[made] : undefined, `call_${made + 1}`).join(''));
  }

  const server = createServer((request, response) =>
    answer(request, response).catch((error) => response.writeHead(400).end(error.stack)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    base: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

module.exports = { startModel };
