import { bracketEnd } from './brackets';

export interface SedScript {
  reads: string[];
  writes: string[];
  /** Shell commands. An empty one stands for running the text being edited. */
  launches: string[];
  /** False if parsing stopped early. sed opens its output files as it parses, so the lists still count. */
  complete: boolean;
}

/** Follows GNU sed's parser, far enough to tell commands from the text that they carry. */
class Parser {
  readonly script: SedScript = { reads: [], writes: [], launches: [], complete: false };
  private at = 0;

  constructor(private readonly text: string) {
    for (this.take(/[\s;]*/y); this.at < text.length; this.take(/[\s;]*/y)) {
      if (!this.addresses() || !this.command()) return;
    }
    this.script.complete = true;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0] ?? '';
    this.at += found.length;
    return found;
  }

  private next(): string {
    return this.text.charAt(this.at++);
  }

  private addresses(): boolean {
    if (!this.address() || (this.take(/[ \t]*,[ \t]*/y) && !this.address())) return false;
    this.take(/[ \t!]*/y);
    return true;
  }

  private address(): boolean {
    if (this.take(/\d+(?:[ \t]*~[ \t]*\d+)?|[+~][ \t]*\d+|\$/y)) return true;
    const delimiter = this.take(/\/|\\./y).at(-1);
    if (!delimiter) return true;
    if (!this.delimited(delimiter, { pattern: true })) return false;
    this.take(/[ \tIM]*/y);
    return true;
  }

  private delimited(delimiter: string, { pattern = false } = {}): boolean {
    while (this.at < this.text.length) {
      const letter = this.next();
      if (letter === delimiter) return true;
      if (letter === '\\') this.at++;
      else if (pattern && letter === '\n') return false;
      else if (pattern && letter === '[') {
        const end = bracketEnd(this.text, this.at - 1);
        if (end < 0) return false;
        this.at = end + 1;
      }
    }
    return false;
  }

  private command(): boolean {
    const name = this.next();
    if (name === '{') return true;
    if (/[=dDFgGhHnNpPxz}]/.test(name)) return this.ends();
    if (/[lLqQ]/.test(name)) {
      this.take(/[ \t]*\d*/y);
      return this.ends();
    }
    // Versions of sed disagree on whether # ends a label.
    if (/[:btTv]/.test(name)) return !this.take(/[ \t]*[^\s;}]*/y).includes('#');
    if (/[rR]/.test(name)) return this.file(this.script.reads);
    if (/[wW]/.test(name)) return this.file(this.script.writes);
    if (name === 's') return this.substitution();
    if (name === 'y') {
      const delimiter = this.next();
      return this.delimited(delimiter) && this.delimited(delimiter) && this.ends();
    }
    if (name === '#') this.take(/[^\n]*/y);
    else if (name === 'e') this.script.launches.push(this.carriedText());
    else if (/[aic]/.test(name)) this.carriedText();
    else return false;
    return true;
  }

  private ends(): boolean {
    this.take(/[ \t\r]*/y);
    return /^[\n;}#]?$/.test(this.text.charAt(this.at));
  }

  private file(list: string[]): boolean {
    this.take(/[ \t]*/y);
    const name = this.take(/[^\n]*/y);
    if (name) list.push(name);
    return name !== '';
  }

  /** Runs to the first newline that is not escaped. The character after an opening backslash escapes nothing. */
  private carriedText(): string {
    this.take(/[ \t]*/y);
    const start = this.at;
    this.take(/\\./sy);
    while (this.at < this.text.length && this.text[this.at] !== '\n') if (this.next() === '\\') this.at++;
    return this.text.slice(start, this.at);
  }

  private substitution(): boolean {
    const delimiter = this.next();
    if (!this.delimited(delimiter, { pattern: true }) || !this.delimited(delimiter)) return false;
    if (this.take(/[gpiImMe\d \t]*/y).includes('e')) this.script.launches.push('');
    return this.take(/w/y) ? this.file(this.script.writes) : this.ends();
  }
}

export const parseSed = (text: string): SedScript => new Parser(text).script;
