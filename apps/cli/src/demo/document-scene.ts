import { API } from '#api';
import type { Document, Payment } from '#contracts';
import { invoiceXml, pdfOf } from '#documents/sample';
import type { Scene } from './scenes.js';
import { ensure } from './stage.js';

const BILL = { number: 'CB-2291', seller: 'The Corner Bookshop', total: '11.90' };

export const invoiceAsFile: Scene['play'] = async (stage) => {
  const add = (title: string): Promise<Document> => {
    const lines = [BILL.seller, `${title} ${BILL.number}`, 'Net 10.00 EUR', `Total ${BILL.total} EUR`];
    return stage.agent.send(API.documents.add({ body: new Blob([pdfOf(lines, invoiceXml(BILL))]) }));
  };
  const pay = ({ id }: Document): Promise<Payment> =>
    stage.propose(BILL.total, { evidence: [{ documentId: id }] });
  const [original, reminder] = [await add('Invoice'), await add('Reminder: please pay invoice')];
  const [paid, refused] = [await pay(original), await pay(reminder)];
  const { invoice } = original;
  ensure(
    invoice?.amountDue === BILL.total && paid.status === 'paid' && paid.invoice === BILL.number,
    'the invoice is read and paid',
  );
  ensure(reminder.sha256 !== original.sha256 && refused.duplicateOf === paid.id, 'its reminder is refused');
  return [
    ['Agent sends', `a PDF of ${original.sizeBytes} bytes, and gives no invoice number`],
    [
      'Outlay reads',
      `invoice ${invoice.number} from ${invoice.seller}, with ${invoice.amountDue} ${invoice.currency} due`,
    ],
    [
      'Outlay',
      `${paid.verdict}, ${paid.status}. The decision holds the file's hash, ${original.sha256.slice(0, 16)}…`,
    ],
    ['A reminder', `is another file. ${refused.verdict}: ${refused.message}`],
  ];
};
