import type { ReactNode } from 'react';
import { API } from '#api';
import type { PaymentDocument } from '#contracts';
import { comparedFields, DOCUMENT_GONE, documentFileName, documentName, type Proposed } from '#words';
import { Download } from '../ui/buttons.js';
import { Quoted } from '../ui/marks.js';
import { Table } from '../ui/table.js';
import { Excerpt } from './agent-text.js';

function Document({
  of: { id, sha256, content },
  proposed,
}: {
  of: PaymentDocument;
  proposed: Proposed | undefined;
}): ReactNode {
  const hash = (
    <small>
      SHA-256 <code>{sha256}</code>
    </small>
  );
  if (!content)
    return (
      <p className="muted">
        {DOCUMENT_GONE} {hash}
      </p>
    );
  const fields = comparedFields(content, proposed);
  const { invoice, hidesTotal, text, notices } = content;
  return (
    <div className="stack close">
      <h3>{documentName(content)}, as Outlay read it</h3>
      {fields.length > 0 && (
        <Table
          rows={fields}
          keyOf={([label]) => label}
          columns={[
            { name: 'Field', cell: ([label]) => label },
            { name: 'The document', cell: ([, stated]) => <Quoted text={stated} /> },
            { name: 'The payment', cell: ([, , own]) => own && <Quoted text={own} /> },
          ]}
        />
      )}
      {notices.map((notice, nth) => (
        <p key={nth} className="muted">
          <Quoted text={notice} />
        </p>
      ))}
      {text && (!invoice || hidesTotal) && <Excerpt text={text} sought={proposed} />}
      <div>
        <Download call={API.documents.file({ id })} fileName={documentFileName(id, content)}>
          Download the file
        </Download>
      </div>
      {hash}
    </div>
  );
}

/** A file is only ever downloaded. Shown here, its sender's scripts could run in the console's origin. */
export function Documents({
  of = [],
  proposed,
}: {
  of: readonly PaymentDocument[] | undefined;
  proposed: Proposed | undefined;
}): ReactNode {
  return of.map((each) => <Document key={each.id} of={each} proposed={proposed} />);
}
