// The names that people's scripts, key bindings, prompts and policies rely on, as flat lists of facts.
const { join } = require('node:path');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { launchOf, ok } = require('./machine');

/** Each key of a JSON schema with its type and its choices, and, apart, the keys that must be given. */
function schemaFacts(schema, path) {
  const parts = [
    ...Object.entries(schema.properties ?? {}).map(([key, part]) => schemaFacts(part, `${path}.${key}`)),
    ...(schema.items ? [schemaFacts(schema.items, `${path}[]`)] : []),
    ...(schema.anyOf ?? schema.oneOf ?? []).map((part) => schemaFacts(part, path)),
  ];
  const choices = schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
  return {
    keys: [
      ...[schema.type ?? []].flat().map((type) => `${path}: ${type}`),
      ...choices.map((choice) => `${path} = ${choice}`),
      ...parts.flatMap(({ keys }) => keys),
    ],
    required: [
      ...(schema.required ?? []).map((key) => `${path}.${key}`),
      ...parts.flatMap(({ required }) => required),
    ],
  };
}

/** A command, its flags, their choices and its subcommands, from its help. */
async function commandFacts(words = []) {
  const help = await ok(...words, '--help');
  const name = ['firebreak', ...words].join(' ');
  const rows = (heading) =>
    (new RegExp(`^${heading}:\\n((?: .*\\n)+)`, 'm').exec(help)?.[1].split(/^ {2}(?=\S)/m) ?? []).slice(1);
  const choices = (row) =>
    /\(choices:([^)]*?)(?:default:|\))/.exec(row)?.[1].match(/(?<=")[\w-]+(?=")/g) ?? [];
  const facts = [
    name,
    ...rows('Arguments')
      .flatMap(choices)
      .map((choice) => `${name} ${choice}`),
  ];
  for (const row of rows('Options')) {
    const [term] = row.split(/ {2}|\n/);
    for (const flag of term.match(/(?<=^| )-[\w-]+/g))
      facts.push(
        `${name} ${flag}${term.includes('<') ? ' VALUE' : ''}`,
        ...choices(row).map((choice) => `${name} ${flag} ${choice}`),
      );
  }
  for (const word of rows('Commands').map((row) => /^[\w-]+/.exec(row)[0]))
    if (word !== 'help') facts.push(...(await commandFacts([...words, word])));
  return facts;
}

async function mcpTools() {
  const client = new Client({ name: 'release-tests', version: '1' });
  await client.connect(new StdioClientTransport(launchOf('mcp')));
  const { tools } = await client.listTools().finally(() => client.close());
  return tools;
}

async function surfaceOf(build) {
  const { contributes } = require(join(build, 'package.json'));
  const inputsOf = (tools) => tools.map(({ name, inputSchema }) => schemaFacts(inputSchema, name));
  const [lm, mcp] = [contributes.languageModelTools, await mcpTools()].map(inputsOf);
  return {
    names: {
      'VS Code command': contributes.commands.map(({ command }) => command),
      setting: [contributes.configuration]
        .flat()
        .flatMap(({ properties }) => Object.entries(properties))
        .flatMap(([name, schema]) => schemaFacts(schema, name).keys),
      'language-model tool and input': [
        ...contributes.languageModelTools.map(({ toolReferenceName }) => `#${toolReferenceName}`),
        ...lm.flatMap(({ keys }) => keys),
      ],
      'MCP tool and input': mcp.flatMap(({ keys }) => keys),
      'policy key': schemaFacts(require(join(build, 'policies/policy.schema.json')), 'policy').keys,
      'command and flag': await commandFacts(),
    },
    requiredInputs: [...lm, ...mcp].flatMap(({ required }) => required),
  };
}

module.exports = { surfaceOf };
