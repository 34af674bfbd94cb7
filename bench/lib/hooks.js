const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');

/** Connects Claude Code in a throwaway project. Gives a function that says how it would start one hook. */
function connect(project) {
  assert.equal(project.cli(['install', 'claude-code']).status, 0);
  const { hooks } = JSON.parse(project.read('../.claude/settings.json'));
  return (event, fields) => {
    const payload = {
      session_id: 'bench',
      prompt_id: 'prompt',
      cwd: project.root,
      hook_event_name: event,
      ...fields,
    };
    return {
      args: ['-c', hooks[event][0].hooks[0].command],
      options: { cwd: payload.cwd, env: project.env, input: JSON.stringify(payload), encoding: 'utf8' },
    };
  };
}

function answerIn(stdout) {
  const answer = JSON.parse(stdout || '{}');
  return { ...answer, denied: answer.hookSpecificOutput?.permissionDecisionReason };
}

/** Gives a function that fires one installed hook as Claude Code would. */
function claudeHooks(project) {
  const launchOf = connect(project);
  return (event, fields) => {
    const { args, options } = launchOf(event, fields);
    const { status, stdout, stderr } = spawnSync('/bin/sh', args, options);
    assert.equal(status, 0, stderr);
    return answerIn(stdout);
  };
}

module.exports = { claudeHooks };
