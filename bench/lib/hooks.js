const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');

/** Connects Claude Code in a throwaway project, and gives a function that fires one installed hook as it would. */
function claudeHooks(project) {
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
    const options = { cwd: project.root, env: project.env, input: JSON.stringify(payload), encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(
      '/bin/sh',
      ['-c', hooks[event][0].hooks[0].command],
      options,
    );
    assert.equal(status, 0, stderr);
    const answer = JSON.parse(stdout || '{}');
    return { ...answer, denied: answer.hookSpecificOutput?.permissionDecisionReason };
  };
}

module.exports = { claudeHooks };
