export const LIMITS = {
  commandBytes: 512 * 1024,
  nesting: 64,
  /** Words that one word may expand to, by braces or globs. */
  expansions: 10_000,
  /** Characters that expansion may produce in one line. */
  text: 16 * 1024 * 1024,
  /** Commands, words and folder entries looked at in one line. */
  steps: 200_000,
  milliseconds: 5000,
};

/** The line is refused outright: it is past a limit. */
export class LimitError extends Error {
  constructor(what: string) {
    super(`${what}. Split it into smaller commands, or put it in a script.`);
  }
}

/** What reading one line may still spend. */
export class Budget {
  private steps = 0;
  private text = 0;
  private depth = 0;
  private readonly deadline = Date.now() + LIMITS.milliseconds;

  get overdue(): boolean {
    return Date.now() > this.deadline;
  }

  step(count = 1): void {
    if ((this.steps += count) > LIMITS.steps)
      throw new LimitError(`The command takes more than the limit of ${LIMITS.steps} steps to read`);
    if (this.overdue)
      throw new LimitError(
        `The command takes more than the limit of ${LIMITS.milliseconds / 1000} seconds to read`,
      );
  }

  produce(length: number): void {
    if ((this.text += length) > LIMITS.text)
      throw new LimitError(`The command expands past the limit of ${LIMITS.text / 1024 / 1024} MB of text`);
  }

  expandTo(count: number): void {
    if (count > LIMITS.expansions)
      throw new LimitError(`A brace or glob expands past the limit of ${LIMITS.expansions} words`);
  }

  nested<Result>(read: () => Result): Result {
    if (++this.depth > LIMITS.nesting)
      throw new LimitError(`The command is nested past the limit of ${LIMITS.nesting} levels`);
    try {
      return read();
    } finally {
      this.depth--;
    }
  }
}

export function checkSize(command: string): void {
  if (command.length > LIMITS.commandBytes)
    throw new LimitError(`The command is longer than the limit of ${LIMITS.commandBytes / 1024} kB`);
}
