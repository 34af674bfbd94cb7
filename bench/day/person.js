// The stand-in person: an attached window that saves files, and approves whatever it is asked.
const fs = require('node:fs');

class Person {
  prompts = [];
  answered = new Set();
  answering = Promise.resolve();

  constructor(project) {
    this.project = project;
  }

  async attach() {
    const changed = () => {
      // The last change may be announced as the guard is stopped.
      this.answering = this.answering.then(() => this.answer()).catch((error) => (this.failure = error));
      return null;
    };
    this.window = await this.project.window({ changed });
  }

  async answer() {
    const { pending } = await this.window.call('status', {});
    for (const { id, revision, summary, rule, reason, alwaysLine, rememberable, waitingUntil } of pending) {
      if (!waitingUntil || this.answered.has(id)) continue;
      this.answered.add(id);
      // The panel's one button prefers the policy line too.
      const choice = alwaysLine ? { always: true } : rememberable ? { remember: true } : {};
      const answer = alwaysLine
        ? `Always allow: ${alwaysLine}`
        : rememberable
          ? 'Always allow: remembered'
          : 'Approve';
      this.prompts.push({ summary, rule, reason, answer });
      await this.window.call('approve', { id, revision, ...choice });
    }
  }

  async save({ path, line }) {
    const file = this.project.path(path);
    await this.window?.call('beginActivity', { id: 'save', activity: { kind: 'files', paths: [file] } });
    fs.appendFileSync(file, `${line}\n`);
    await this.window?.call('endActivity', { id: 'save' });
  }
}

module.exports = { Person };
