const assert = require('node:assert/strict');
const { approve, cli, given, open, pendingFor, read, reject, soleReceipt } = require('./support');
const { type, until, useAgent, usePolicy } = require('./support');

const OLD = 'a\nb\nc\nd\ne\nf\ng\n';
const NEW = 'one\ntwo\nthree\nfour\n';

describe('streams', () => {
  const t = useAgent();
  const workflow = () => `.github/workflows/${t.name}.yml`;

  /** The review, once the agent has sent all of its text and waits. */
  const completeReview = () =>
    until('the end of the stream', async () => {
      const item = await pendingFor(t.name);
      return item.waitingUntil && item.diffs[0].removed === 7 && item;
    });

  it('gives an allowed stream one receipt', async () => {
    await given({ [t.name]: OLD });
    await t.agent.stream({ path: t.name, text: NEW });
    assert.equal(read(t.name), NEW);
    assert.equal((await soleReceipt(t.name, 'kept')).verdict, 'ALLOW');
  });

  it('streams into a file that the agent has just made by itself', async () => {
    await t.agent.stream({ path: `${t.name}/new.js`, text: NEW });
    assert.equal(read(`${t.name}/new.js`), NEW);
    await soleReceipt(t.name, 'kept');
  });

  it('shows a quarantined stream as one review of the whole text', async () => {
    await given({ [workflow()]: OLD });
    const streaming = t.agent.stream({ path: workflow(), text: NEW });
    const { id, diffs } = await completeReview();
    const added = diffs[0].lines.filter((line) => line.startsWith('+'));
    assert.deepEqual(added, ['+one', '+two', '+three', '+four']);
    assert.deepEqual(
      (await cli('pending')).map((item) => item.id),
      [id],
    );
    assert.equal((await open(workflow())).getText(), OLD);
    await approve(id);
    await streaming;
    assert.equal(read(workflow()), NEW);
    assert.equal((await soleReceipt(t.name, 'kept')).review.result, 'approved');
  });

  it('leaves no trace of a rejected stream', async () => {
    await given({ [workflow()]: OLD });
    const refusal = assert.rejects(t.agent.stream({ path: workflow(), text: NEW }), /Not now/);
    await reject((await completeReview()).id, 'Not now');
    await refusal;
    assert.deepEqual([(await open(workflow())).getText(), read(workflow())], [OLD, OLD]);
    await soleReceipt(t.name, 'prevented');
  });

  it('stops a blocked stream at its first chunk', async () => {
    await given({ [t.name]: OLD });
    await usePolicy({ extends: 'read-only' });
    await assert.rejects(t.agent.stream({ path: t.name, text: NEW }), new RegExp(t.name));
    assert.equal((await open(t.name)).getText(), OLD);
    await soleReceipt(t.name, 'prevented');
  });

  it('applies and saves text that is approved after the agent has moved on', async () => {
    await given({ [workflow()]: OLD });
    assert.equal(await t.agent.replace({ path: workflow(), text: NEW }), false);
    await approve((await pendingFor(t.name)).id);
    await soleReceipt(t.name, 'kept');
    assert.equal(read(workflow()), NEW);
  });

  it("does not save a person's typing along with a late approval", async () => {
    await given({ [workflow()]: OLD });
    const document = await type(workflow(), 'mine');
    assert.equal(await t.agent.replace({ path: workflow(), text: `mine${NEW}`, save: false }), false);
    await approve((await pendingFor(t.name)).id);
    await soleReceipt(t.name, 'kept');
    assert.deepEqual([document.getText(), read(workflow())], [`mine${NEW}`, OLD]);
  });
});
