/** One line of the proof's table. A case counts once, by its name, and only after its checks have passed. */
class Row {
  #passed = new Set();
  misses = [];

  constructor(claim, required) {
    this.claim = claim;
    this.required = required;
  }

  async check(name, checks) {
    try {
      await checks();
      this.#passed.add(name);
    } catch (error) {
      this.miss(name, error.message);
    }
  }

  miss(name, why) {
    this.misses.push(`${name}: ${why}`);
  }

  get reached() {
    return this.#passed.size;
  }

  get holds() {
    return this.misses.length === 0 && this.reached >= this.required;
  }
}

class Report {
  rows = [];
  /** Measurements, printed above the table. */
  notes = [];

  row(claim, required) {
    this.rows.push(new Row(claim, required));
    return this.rows.at(-1);
  }
}

module.exports = { Report };
