import type { ReactNode } from 'react';
import type { Limit } from '#contracts';
import { lengthOf } from '#words';
import { optionalAmount } from '../text/typed-amount.js';
import { AmountField, ChoiceField, TextField, type Bound } from '../ui/fields.js';
import { Rows } from '../ui/rows.js';

/** `span` is a calendar period or a rolling duration, or empty for all time. */
export type LimitDraft = Record<'span' | 'per' | 'maxAmount' | 'maxCount', string>;

const NEW_LIMIT: LimitDraft = { span: 'day', per: '', maxAmount: '', maxCount: '' };
const SPANS = {
  day: 'Each day',
  week: 'Each week',
  month: 'Each month',
  quarter: 'Each quarter',
  year: 'Each year',
  PT1H: 'Any hour',
  PT24H: 'Any 24 hours',
  P7D: 'Any 7 days',
  P30D: 'Any 30 days',
  '': 'All time',
};
const SCOPES = { '': 'All payments', payee: 'Each payee', capture: 'Each capture' };

export function limitDraftOf({ period, rolling = '', maxAmount = '', maxCount, per }: Limit): LimitDraft {
  return { span: period ?? rolling, per: per ?? '', maxAmount, maxCount: String(maxCount ?? '') };
}

export function limitOf({ span, maxAmount, maxCount, per }: LimitDraft): Limit {
  return {
    per: (per || undefined) as Limit['per'],
    ...(span.startsWith('P') ? { rolling: span } : { period: (span || undefined) as Limit['period'] }),
    maxAmount: optionalAmount(maxAmount),
    maxCount: maxCount === '' ? undefined : Number(maxCount),
  };
}

export function LimitRows({
  hasScope = true,
  ...bound
}: Bound<readonly LimitDraft[]> & { hasScope?: boolean }): ReactNode {
  return (
    <Rows
      noun="limit"
      blank={NEW_LIMIT}
      {...bound}
      fields={(bind, { span }) => (
        <>
          <ChoiceField
            label="Period"
            choices={span in SPANS ? SPANS : { ...SPANS, [span]: `Any ${lengthOf(span)}` }}
            {...bind('span')}
          />
          <AmountField label="Most spent" {...bind('maxAmount')} />
          <TextField label="Most payments" type="number" min={1} {...bind('maxCount')} />
          {hasScope && <ChoiceField label="Counts" choices={SCOPES} {...bind('per')} />}
        </>
      )}
    />
  );
}
