/** A JSON object from a hook payload, whose getters name the field that is wrong. */
export class Fields {
  private readonly values: Record<string, unknown>;

  constructor(
    value: unknown,
    private readonly what: string,
  ) {
    if (!isObject(value)) throw new Error(`${what} is not a JSON object`);
    this.values = value;
  }

  /** The first of these fields that is set. Several names cover the spellings of several versions. */
  get(...names: string[]): unknown {
    return names.map((name) => this.values[name]).find((value) => value !== undefined && value !== null);
  }

  has(...names: string[]): boolean {
    return this.get(...names) !== undefined;
  }

  flag(...names: string[]): boolean {
    return names.some((name) => this.values[name] === true || this.values[name] === 'true');
  }

  /** May be empty. */
  text(...names: string[]): string {
    const value = this.get(...names);
    if (typeof value !== 'string') throw new Error(`${this.what} has no text in "${names[0]}"`);
    return value;
  }

  /** Undefined if missing or empty. */
  optional(...names: string[]): string | undefined {
    return this.has(...names) ? this.text(...names) || undefined : undefined;
  }

  /** Text that is not empty, such as a path. */
  word(...names: string[]): string {
    const value = this.text(...names);
    if (!value) throw new Error(`${this.what} has an empty "${names[0]}"`);
    return value;
  }

  /** One text, a list of them, or none. */
  texts(...names: string[]): string[] {
    const values: unknown[] = [this.get(...names) ?? []].flat();
    if (!values.every((value) => typeof value === 'string'))
      throw new Error(`${this.what} has no text in "${names[0]}"`);
    return values.filter(Boolean);
  }

  object(name: string): Fields {
    return new Fields(this.get(name), `"${name}"`);
  }

  objects(name: string): Fields[] {
    const list = this.get(name);
    if (!Array.isArray(list) || list.length === 0) throw new Error(`${this.what} has no list in "${name}"`);
    return list.map((each) => new Fields(each, `an entry of "${name}"`));
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Looks into a tool's result, whose shape is no reason to refuse anything. */
export const peek = (value: unknown, ...path: string[]): unknown =>
  path.reduce((each, name) => (isObject(each) ? each[name] : undefined), value);

/** Some agents send a tool's arguments as JSON inside a string. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string' || !value.trimStart().startsWith('{')) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

export function numberIn(text: unknown, pattern: RegExp): number | undefined {
  const digits = typeof text === 'string' ? pattern.exec(text)?.[1] : undefined;
  return digits === undefined ? undefined : Number(digits);
}
