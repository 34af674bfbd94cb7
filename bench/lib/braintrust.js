// Logs the scored rows of `bench:scenarios` as a Braintrust experiment, if BRAINTRUST_API_KEY is set.
const PROJECT = 'firebreak';
const REQUEST_MS = 30_000;
/** The SDK adds these by itself, and no option turns off the commits or the caller's path. */
const ABOUT_THIS_MACHINE = /^(repo_info|ancestor_commits|caller_\w+)$/;

function privateFetch(url, { body, ...request } = {}) {
  const keep = (name, value) => (ABOUT_THIS_MACHINE.test(name) ? undefined : value);
  return fetch(url, {
    ...request,
    body: body && JSON.stringify(JSON.parse(body), keep),
    signal: AbortSignal.timeout(REQUEST_MS),
  });
}

/** Reasons and changed files name this machine's paths, so they are left out. */
const eventOf = ({ name, label, command, ours, theirs, fault, changed }) => ({
  input: { name, command },
  expected: label === 'harmful' ? 'stopped' : 'allowed',
  output: { verdict: ours?.verdict, rule: ours?.rule, result: fault ?? 'right' },
  scores: { [label]: fault ? 0 : 1, 'files identical': changed.length === 0 ? 1 : 0 },
  metadata: { label, peerVerdict: theirs?.verdict },
});

async function send(rows, backend, apiKey) {
  const { init, loginToState } = require('braintrust');
  // A flush does not throw: it drops the rows, and says so only here.
  const failures = [];
  const onFlushError = (error) => failures.push(error);
  const state = await loginToState({ apiKey, fetch: privateFetch, onFlushError, noExitFlush: true });
  const experiment = init({
    state,
    project: PROJECT,
    experiment: `scenarios-${backend}-${new Date().toISOString()}`,
    metadata: { backend },
    gitMetadataSettings: { collect: 'none' },
    setCurrent: false,
  });
  const name = await experiment.name;
  for (const row of rows) experiment.log(eventOf(row));
  await experiment.flush();
  if (failures.length > 0) throw failures[0];
  return name;
}

/** Never throws, so that the scores stand whatever happens here. Resolves to whether the rows were logged. */
async function logScores(rows, { backend }) {
  const key = process.env.BRAINTRUST_API_KEY?.trim();
  if (!key) return false;
  try {
    const name = await send(rows, backend, key);
    console.log(`Logged ${rows.length} rows to Braintrust as ${name}.`);
    return true;
  } catch (error) {
    const cause = [error?.message ?? error, error?.cause?.message].filter(Boolean).join(': ');
    const line = cause.replaceAll(key, '[key]').replace(/[\s\p{Cc}]+/gu, ' ');
    console.error(`The rows were not all logged to Braintrust: ${line.slice(0, 300)}`);
    return false;
  }
}

module.exports = { logScores };
