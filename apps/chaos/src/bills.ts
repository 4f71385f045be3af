import type { Purchase } from './company.js';
import type { Random } from './random.js';

const SPELLINGS = ['INV-', 'inv', '#INV 00', 'Inv/'];
/** So recent that the first proposal may still be on its way, to another replica. */
const RECENT = 12;

/** Gives each of the bookshop's purchases an invoice, and now and then one that some agent has proposed already, spelled anew. */
export class Bills {
  private issued = 0;

  attach(purchase: Purchase, random: Random): Purchase {
    const [isAgain, back, label] = [random.chance(5), random.below(RECENT), random.pick(SPELLINGS)];
    // Another payee's invoice of that number would be another bill.
    if (purchase.payee !== 'bookshop') return purchase;
    const bill = isAgain && this.issued > back ? this.issued - back : ++this.issued;
    return { ...purchase, bill, more: { ...purchase.more, invoice: `${label}${bill}` } };
  }
}
