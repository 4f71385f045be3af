/** Files kept outside the database, which can be created but never replaced. */
export interface Anchor {
  /** Undefined when there is no such file. */
  read(name: string): Promise<string | undefined>;
  /** Durable and whole when it resolves; false when the name was taken. */
  create(name: string, text: string): Promise<boolean>;
}
