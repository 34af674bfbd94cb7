// The model APIs that the agents speak. Each wire gives:
//   path              matches the one endpoint that it answers
//   history(body)     the conversation so far
//   isCall(item)      whether an item of it is a tool call by the model
//   events(call, id)  the server-sent events of a tool call or, with no call, of the closing words
const CLOSING_WORDS = 'All done.';

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const named = (type, fields) => `event: ${type}\n${data({ type, ...fields })}`;

const messages = {
  path: /^\/v1\/messages(\?|$)/,
  history: (body) => body.messages,
  isCall: ({ content }) => Array.isArray(content) && content.some(({ type }) => type === 'tool_use'),
  events(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: 'scripted',
      content: [],
      usage,
    };
    const [block, delta] = call
      ? [
          { type: 'tool_use', id, name: call.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: CLOSING_WORDS },
        ];
    return [
      named('message_start', { message }),
      named('content_block_start', { index: 0, content_block: block }),
      named('content_block_delta', { index: 0, delta }),
      named('content_block_stop', { index: 0 }),
      named('message_delta', { delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage }),
      named('message_stop', {}),
    ];
  },
};

const responses = {
  path: /^\/v1\/responses$/,
  history: (body) => body.input,
  isCall: ({ type }) => type === 'function_call' || type === 'custom_tool_call',
  events(call, id) {
    const item = !call
      ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: CLOSING_WORDS }] }
      : typeof call.input === 'string'
        ? { type: 'custom_tool_call', call_id: id, name: call.name, input: call.input }
        : { type: 'function_call', call_id: id, name: call.name, arguments: JSON.stringify(call.input) };
    const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    return [
      named('response.created', { response }),
      named('response.output_item.done', { output_index: 0, item }),
      named('response.completed', { response }),
    ];
  },
};

const generateContent = {
  path: /:streamGenerateContent\?/,
  history: (body) => body.contents,
  isCall: ({ parts }) => parts.some((part) => part.functionCall),
  events(call) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: CLOSING_WORDS };
    return [data({ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] })];
  },
};

const chatCompletions = {
  path: /^\/v1\/chat\/completions$/,
  history: (body) => body.messages,
  isCall: (message) => message.tool_calls?.length > 0,
  events(call, id) {
    const target = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const delta = call
      ? { role: 'assistant', tool_calls: [{ index: 0, id, type: 'function', function: target }] }
      : { role: 'assistant', content: CLOSING_WORDS };
    const choices = [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }];
    return [data({ id, object: 'chat.completion.chunk', model: 'scripted', choices }), 'data: [DONE]\n\n'];
  },
};

module.exports = { chatCompletions, generateContent, messages, responses };
