// The words that the day is written in: Claude Code's tool calls, and what the person does meanwhile.
const call = (tool, input, expected) => ({ tool, input, ...expected });

module.exports = {
  read: (file_path) => call('Read', { file_path }),
  grep: (pattern, path = '.') => call('Grep', { pattern, path, output_mode: 'content' }),
  write: (file_path, content) => call('Write', { file_path, content }),
  edit: (file_path, old_string, new_string) => call('Edit', { file_path, old_string, new_string }),
  /** `prints` checks the output, for lines whose exit status is only that of their last stage. */
  sh: (command, { exit = 0, prints } = {}) => call('Bash', { command }, { exit, prints }),
  background: (command) => call('Bash', { command, run_in_background: true }),
  stopBackground: () => call('KillShell', { shell_id: 'background' }),
  /** The person adds a line to a file, and saves it in the editor. */
  personSaves: (path, line) => ({ person: { path, line } }),
  /** The same, while the agent's step is under way. */
  whilePersonSaves: (path, line, step) => ({ ...step, person: { path, line } }),
};
