/** The WHERE clause of a list. Values are always parameters. */
export class Filters {
  readonly parameters: unknown[] = [];
  private readonly conditions = ['true'];

  /** Adds the condition if there is a value; each `?` in it stands for that value. */
  add(condition: string, value: unknown): this {
    if (value !== undefined)
      this.conditions.push(condition.replaceAll('?', `$${this.parameters.push(value)}`));
    return this;
  }

  toString(): string {
    return this.conditions.join(' AND ');
  }
}
