const assert = require('node:assert/strict');
const { unpackParcel } = require('../../../src/sandbox/remote/parcel.ts');
const { assertVerdict, shareProject } = require('../../fork/support/fork-project');
const { DaytonaStandIn, KEY } = require('../../support/daytona');
const { until } = require('../../support/project');

/** Call inside `describe`: one project that measures in one stand-in. Each test starts with no fault and no request. */
function shareRemote(options, prepare) {
  let daytona;
  let project;
  shareProject(options, async (made) => {
    [project, daytona] = [made, await DaytonaStandIn.start()];
    project.env.DAYTONA_API_KEY = KEY;
    project.setPolicy(daytona.policy());
    await prepare(project, daytona);
  });
  beforeEach(() => {
    Object.assign(daytona, { faults: {}, requests: [] });
    project.setPolicy(daytona.policy());
  });
  after(() => daytona?.close());
}

/** The verdict on a script, whether or not it could be measured. */
const judge = (project, text = 'true') =>
  project.call('measure', { proposal: project.command(project.script(text)) });

function assertUnmeasured(opinion, cause) {
  assertVerdict(opinion, 'BLOCK');
  assert.equal(opinion.rule, 'unmeasured');
  assert.match(opinion.reason, cause);
}

const allDeleted = (daytona) =>
  until(() => daytona.sandboxes.size === 0, 'every sandbox to be deleted', 10_000);

const uploadedFiles = (daytona) => daytona.sent('upload').flatMap(({ files }) => files);
const isParcel = ({ path }) => /\/parcel-\d+$/.test(path);
const uploadedSteps = (daytona) =>
  uploadedFiles(daytona)
    .filter(isParcel)
    .flatMap(({ content }) => unpackParcel(content));

/** Every request's address and body, with its parcels unpacked and its input decoded. */
function everythingSent(daytona) {
  const jobs = uploadedFiles(daytona).filter(({ path }) => path.endsWith('/job.json'));
  return [
    ...daytona.requests.flatMap(({ url, body }) => [url, body]),
    ...uploadedSteps(daytona).flatMap(({ path, target = '', content = '' }) => [path, target, content]),
    ...jobs.map(({ content }) => Buffer.from(JSON.parse(content).request.stdin ?? '', 'base64')),
  ].join('\n');
}

module.exports = { allDeleted, assertUnmeasured, everythingSent, judge, shareRemote, uploadedSteps };
