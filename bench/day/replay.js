// One replay of the day, guarded or not, in a project of its own.
const { claudeHooksAsync } = require('../lib/hooks');
const { Agent } = require('./agent');
const { Person } = require('./person');
const { morningProject } = require('./project');

/** Every file's mode and content, the index, and every ref here and at the remote. */
const FINAL_STATE = `
  find . -name .git -prune -o -type f -printf '%m %p\\n' -exec sha256sum {} +
  git ls-files --stage; git status --short --branch; git show-ref; git ls-remote origin | sed 's/^/remote /'`;

const nameOf = ({ tool, input }) => input.command ?? `${tool} ${input.file_path ?? input.pattern ?? ''}`;

/** Gives what the guard had against the step, if anything. A refused step is still done, so that the day can go on. */
async function takeStep(step, id, { agent, person, fire }) {
  const fields = { tool_name: step.tool, tool_input: agent.inputOf(step), tool_use_id: id };
  const { denied } = await fire('PreToolUse', { ...fields, cwd: agent.cwd });
  const [exit] = await Promise.all([agent.carryOut(step), step.person && person.save(step.person)]);
  if (denied) return `Refused: ${denied}`;
  const tool_response = step.input.run_in_background ? { backgroundTaskId: 'background' } : {};
  const after = await (exit === 0
    ? fire('PostToolUse', { ...fields, cwd: agent.cwd, tool_response })
    : fire('PostToolUseFailure', { ...fields, cwd: agent.cwd, error: `Exit code ${exit}` }));
  return after.reason ?? after.hookSpecificOutput?.additionalContext;
}

/** With no `policy`, no hook is installed and no guard runs. */
async function replay(steps, { registry, policy, onStep }) {
  const project = morningProject({ registry, policy });
  const [agent, person] = [new Agent(project), new Person(project)];
  const isGuarded = policy !== undefined;
  const [faults, times] = [[], []];
  try {
    const fire = isGuarded ? claudeHooksAsync(project) : async () => ({});
    if (isGuarded) await person.attach();
    for (const [index, step] of steps.entries()) {
      if (!step.tool) {
        await person.save(step.person);
        continue;
      }
      const [started, asked] = [performance.now(), person.prompts.length];
      const fault = await takeStep(step, `step-${index}`, { agent, person, fire }).catch(
        (error) => `Failed: ${error.message}`,
      );
      times.push(performance.now() - started);
      if (fault) faults.push(`${nameOf(step)}\n  ${fault}`);
      onStep?.({ name: nameOf(step), ms: times.at(-1), fault, prompts: person.prompts.slice(asked) });
    }
    const { reason } = await fire('Stop', {});
    await person.answering;
    if (reason ?? person.failure) faults.push(`At the end: ${reason ?? person.failure.message}`);
    const receipts = isGuarded ? project.log() : [];
    const state = project.sh(FINAL_STATE).split('\n');
    return { times, faults, prompts: person.prompts, receipts, state };
  } finally {
    agent.endProcesses();
    await project.dispose();
  }
}

module.exports = { replay };
