import type { DocumentContent, PaymentDocument } from '#contracts';
import { comparedFields, DOCUMENT_GONE, documentName, type Proposed } from '#words';
import { quoted, section, table } from '../terminal.js';

const SHOWN_CHARS = 4_000;

export function describeContent(
  id: string,
  content: DocumentContent & { text: string },
  proposed?: Proposed,
): string[] {
  const { invoice, notices, text } = content;
  const fields = comparedFields(content, proposed).map((row) => [...row]);
  // A person must be able to see what the XML's total was not found in.
  const showsText = text !== '' && (!invoice || content.hidesTotal);
  return [
    ...table(proposed && fields.length > 0 ? [['', 'THE DOCUMENT', 'THE PAYMENT'], ...fields] : fields),
    ...notices,
    ...(showsText ? quoted(text.slice(0, SHOWN_CHARS).toWellFormed()) : []),
    ...(showsText && text.length > SHOWN_CHARS ? ['Its text goes on.'] : []),
    `The file: outlay document get ${id} --out FILE`,
  ];
}

export const describeDocuments = (
  documents: readonly PaymentDocument[] = [],
  proposed?: Proposed,
): string[] =>
  documents.flatMap(({ id, sha256, content }) =>
    section(
      `${content ? documentName(content) : 'Document'}, with the SHA-256 ${sha256}`,
      content ? describeContent(id, content, proposed) : [DOCUMENT_GONE],
    ),
  );
