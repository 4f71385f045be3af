import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { CloudEvent } from '#contracts';
import { useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { Facts, Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Quoted } from '../ui/marks.js';

/** An altered record can hold anything. */
function read(record: string): { text: string; fields: Record<string, string> } {
  try {
    const parsed = JSON.parse(record) as { event: CloudEvent };
    const fields = Object.entries({ ...(parsed.event.data as object), ...parsed.event }).filter(
      ([, value]) => typeof value === 'string',
    );
    return {
      text: JSON.stringify(parsed, null, 2),
      fields: Object.fromEntries(fields) as Record<string, string>,
    };
  } catch {
    return { text: record, fields: {} };
  }
}

export function RecordPage({ id }: { id: string }): ReactNode {
  const stored = useResource(API.ledger.record({ index: id }));
  return (
    <Screen
      title={`Record ${id}`}
      about="As it is stored now. This page does not verify it."
      actions={<Link to="/ledger">Back to the verification</Link>}
    >
      <Loaded from={stored}>
        {({ record }) => {
          const {
            text,
            fields: { type, time, source, paymentId, checkId, mandateId },
          } = read(record);
          const traced = paymentId ?? checkId;
          const link = (section: string, to: string | undefined): ReactNode =>
            to && (
              <Link to={linkTo(section, to)}>
                <Quoted text={to} />
              </Link>
            );
          return (
            <Panel title="What it says">
              <Facts
                of={{
                  Event: type,
                  Time: time,
                  Writer: source,
                  Trace: link('trace', traced),
                  Mandate: link('mandates', mandateId),
                }}
              />
              <pre>
                <Quoted text={text} />
              </pre>
            </Panel>
          );
        }}
      </Loaded>
    </Screen>
  );
}
