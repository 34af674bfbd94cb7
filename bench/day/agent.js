// Carries out a step as the agent's tools would.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { join } = require('node:path');

class Agent {
  /** Each shell leads a process group, so that what it leaves running can be ended. */
  groups = [];

  constructor(project) {
    this.project = project;
    this.cwd = project.root;
  }

  /** The tools take absolute paths. */
  inputOf({ input }) {
    const absolute = (key) => input[key] && { [key]: this.project.path(input[key]) };
    return { ...input, ...absolute('file_path'), ...absolute('path') };
  }

  /** Gives the exit status, and throws if the step did not go as the day expects. */
  async carryOut({ tool, input, exit = 0, prints }) {
    const { project } = this;
    if (tool === 'Read') assert.ok(project.read(input.file_path), 'The file is missing.');
    else if (tool === 'Write') project.write(input.file_path, input.content);
    else if (tool === 'Edit') {
      const parts = project.read(input.file_path).split(input.old_string);
      assert.equal(parts.length, 2, 'The old text must occur once.');
      project.write(input.file_path, parts.join(input.new_string));
    } else if (tool === 'Grep') project.sh(`git grep --untracked -E '${input.pattern}' -- ${input.path}`);
    else if (tool === 'KillShell') {
      process.kill(-this.background.pid);
      await once(this.background, 'exit');
    } else if (input.run_in_background) this.background = this.shell(input.command);
    else {
      const folderFile = join(project.base, 'folder');
      const [status] = await once(this.shell(`trap 'pwd > ${folderFile}' EXIT\n${input.command}`), 'exit');
      const output = fs.readFileSync(this.outputFile, 'utf8');
      this.cwd = fs.readFileSync(folderFile, 'utf8').trim();
      assert.equal(status, exit, `It ended with status ${status}:\n${output}`);
      if (prints) assert.match(output, prints);
    }
    return exit;
  }

  shell(line) {
    this.outputFile = join(this.project.base, `output-${this.groups.length}`);
    const output = fs.openSync(this.outputFile, 'w');
    const options = {
      cwd: this.cwd,
      env: this.project.env,
      stdio: ['ignore', output, output],
      detached: true,
    };
    const child = spawn('bash', ['-c', line], options);
    fs.closeSync(output);
    this.groups.push({ pid: child.pid, lingers: /&$/m.test(line), child });
    return child;
  }

  endProcesses() {
    for (const { pid, lingers, child } of this.groups) {
      try {
        if (lingers || (child.exitCode ?? child.signalCode) === null) process.kill(-pid, 'SIGKILL');
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    }
  }
}

module.exports = { Agent };
