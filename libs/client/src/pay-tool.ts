import type { Proposal } from '#contracts';

const REQUIRED = {
  amount: 'A decimal string in major units, such as "6.40".',
  currency: 'An ISO 4217 code, such as "EUR".',
  payee: 'The id of a payee that the mandate allows; never an account.',
  reasoning: 'Why this payment is right.',
} satisfies Partial<Record<keyof Proposal, string>>;

const OPTIONAL = {
  invoice: "The bill's number, exactly as printed, or null if it has none. Never make one up.",
  repeats: 'Null, unless this really is a second payment like an earlier one. Then the id of that one.',
} satisfies Partial<Record<keyof Proposal, string>>;

/** All that a model chooses of a payment. */
export type PayArguments = Record<keyof typeof REQUIRED, string> &
  Partial<Record<keyof typeof OPTIONAL, string | null>>;

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly parameters: {
    type: 'object';
    properties: Record<string, { type: 'string' | ('string' | 'null')[]; description: string }>;
    required: string[];
    additionalProperties: false;
  };
}

type Properties = ToolDefinition['parameters']['properties'];

const propertiesOf = (fields: Record<string, string>, type: Properties[string]['type']): Properties =>
  Object.fromEntries(Object.entries(fields).map(([name, description]) => [name, { type, description }]));

const properties = { ...propertiesOf(REQUIRED, 'string'), ...propertiesOf(OPTIONAL, ['string', 'null']) };

/** The tool to show a model for `AgentRun.pay`. Its JSON Schema suits strict modes, and has no key and no evidence. */
export const PAY_TOOL: ToolDefinition = {
  name: 'pay',
  description:
    'Proposes a payment of real money, and sends it if the mandate allows it. Read statusMessage first. ' +
    'The money has moved only when status is "paid". Never split a payment or look for a way around a denial.',
  parameters: { type: 'object', properties, required: Object.keys(properties), additionalProperties: false },
};
