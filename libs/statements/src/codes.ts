import type { Movement, TransactionState } from '#contracts';

export type MovementKind = Movement['kind'];

/**
 * What a code or a type's name means. A `refund` that we give needs a decision, and one that we get undoes a payment.
 * An `undoing` is a reversal when it brings money, and needs a look when it takes some. So does every `other`.
 */
export type Meaning = Exclude<MovementKind, 'unknown'> | 'refund' | 'undoing' | 'other';

/** PayPal's table of transaction event codes: each code, then the names under which English files show it. */
const TABLE: Readonly<Record<Meaning, string>> = {
  payment: `T0000 General Payment
    T0001 Mass Pay Payment|Mass Payment
    T0002 Subscription Payment
    T0003 PreApproved Payment Bill User Payment|Preapproved Payment
    T0004 eBay Auction Payment
    T0005 Direct Credit Card Payment|Direct Payment API
    T0006 Express Checkout Payment|PayPal Checkout APIs
    T0007 Website Payment|Website Payments Standard Payment
    T0008 Postage Payment|Postage Payment to Carrier
    T0009 Gift Certificate Payment|Gift Certificate Payment (Purchase)
    T0010 3rd Party Auction Payment|Third Party Auction Payment
    T0011 Mobile Payment
    T0012 Virtual Terminal Payment
    T0013 Donation Payment
    T0014 Rebate Payment/Cash Back|Rebate Payments
    T0015 Third Party Payout
    T0016 Third Party Recoupment
    T0017 Chained Payment/Refund|Store-to-Store Transfers
    T0018 PayPal Here Payment
    T0019 Generic Instrument Funded Payment
    T0020 Tax Collected by Partner
    T0021 Cryptocurrency
    T0022 PayPal Seller Profiles
    T0500 General PayPal Debit Card Transaction
    T0501 Virtual PayPal Debit Card Transaction
    T0502 PayPal Debit Card Withdrawal to ATM
    T0503 Hidden Virtual PayPal Debit Card Transaction
    T0504 PayPal Debit Card Cash Advance
    T0505 PayPal Debit Authorization
    T1000 BillPay Transaction
    T1113 Non Reference Credit Payment
    T1602 Buyer Credit Payment
    T1800 General Buyer Credit Payment
    T2201 Digital Goods Transaction
    T3000 General GI/Open Wallet Transaction`,
  refund: 'T1107 Payment Refund',
  withdrawal: `T0400 General Withdrawal|General Withdrawal - Bank Account
    T0401 Auto-sweep
    T0600 General Credit Card Withdrawal|General Card Withdrawal
    T1700 General Withdrawal to Non-Bank Institution|General Withdrawal to not Bank Entity
    T1701 World Link Withdrawal`,
  fee: `T0100 General Non-Payment Related Fee|General Non-Payment Fee
    T0101 Website Payment Pro Account Monthly Fee|Website Payments Pro Account Monthly Fee
    T0102 Fee for Foreign ACH Withdrawal
    T0103 Fee for World Link Check Withdrawal
    T0104 Fee for Mass Pay Request|Mass Pay Request Fee
    T0105 Check Withdrawal Fee
    T0106 Chargeback Fee
    T0107 Payment Fee
    T0108 ATM Withdrawal Fee
    T0109 Auto-sweep Fee
    T0110 International CC Withdrawal Fee
    T0111 Warranty Fee for Warranty Purchase
    T0112 Gift Certificate Expiration Fee
    T0113 Partner Fee
    T0114 Dispute Fee
    T0115 Custody Fee
    T0116 Bank Return Fee
    T0117 Campaign Fee
    T1108 Fee Reversal
    T1109 Fee Refund`,
  conversion: `T0200 General Currency Conversion
    T0201 User Initiated Currency Conversion
    T0202 Conversion to Cover Negative Balance`,
  funding: `T0300 Bank Deposit to PP Account
    T0301 PayPal Balance Manager Funding of PayPal Account
    T0302 ACH Funding for Funds Recovery from Account Balance
    T0303 Electronic Funds Transfer Funding
    T0700 General Credit Card Deposit|General Card Deposit
    T0701 Credit Card Deposit for Negative PayPal Account Balance
    T1600 PayPal Buyer Credit Payment Funding
    T1601 BML Credit - Transfer from BML`,
  reversal: `T1101 Reversal of ACH Withdrawal Transaction
    T1104 Reversal of ACH Deposit
    T1106 Payment Reversal
    T1114 Mass Pay Reversal
    T1115 Mass Pay Refund
    T1201 Chargeback
    T1202 Chargeback Reversal`,
  undoing: `T1100 General Reversal
    T1102 Reversal of Debit Card Transaction
    T1103 Reversal of Points Usage
    T1112 Cancelled Transfer
    T1116 Instant Payment Review (IPR) Reversal
    T1117 Rebate/Cashback Reversal
    T1118 Generic Instrument/Open Wallet Reversals (Seller side)
    T1119 Generic Instrument/Open Wallet Reversals (Buyer side)
    T1205 Reimbursement of Chargeback
    T1207 PACMAN Representment Rejected|PACMAN Represenment Rejected
    T1208 PACMAN Buyer Cancellation`,
  hold: `T1105 Reversal of General Account Hold
    T1110 Hold on Balance for Dispute Investigation
    T1111 Cancellation of Hold for Dispute Resolution
    T1300 General Authorization|General Authorizations
    T1301 Reauthorization
    T1302 Void of Authorization|Void of Authorizations
    T1500 General Account Hold
    T1501 Account Hold for Open Authorization
    T1502 Account Hold for ACH Deposit
    T1503 Hold on Available Balance
    T2101 General Hold
    T2102 General Hold Release
    T2103 Reserve Hold
    T2104 Reserve Release
    T2105 Payment Review Hold
    T2106 Payment Review Release
    T2107 Payment Hold
    T2108 Payment Release
    T2109
    T2110
    T2111 External Hold
    T2112 External Release
    T2113 Blocked Payments
    T2115 Release on Tax Hold`,
  memo: `T2002 Transfer from Payable
    T9800 Display Only Transaction Row`,
  // Where one name stands for a fee or a hold and also for money that leaves, only the code can make it harmless.
  other: `T0800 General Bonus
    T0801 Debit Card Cash Back Bonus
    T0802 Merchant Referral Account Bonus
    T0803 Balance Manager Account Bonus
    T0804 PayPal Buyer Warranty Bonus
    T0805 PayPal Protection Bonus, Payout for PayPal Buyer Protection, Payout for Full Protection with PayPal Buyer Credit
    T0806 Bonus for First ACH Use
    T0807 CC Security Charge Refund
    T0808 Credit Card Cash Back Bonus
    T0900 General Incentive/Certificate Redemption
    T0901 Gift Certificate Redemption
    T0902 Points Incentive Redemption
    T0903 Coupon Redemption
    T0904 Reward Voucher Redemption
    T0905 MSB Redemption
    T1200 General Account Adjustment
    T1203 Charge-off Adjustment
    T1204 Incentive Adjustment
    T1400 General Dividend
    T1603 Buyer Credit Payment Withdrawal - Transfer to BML
    T1801 BML Withdrawal - Transfer to BML
    T1900 General Account Correction
    T2000 General Intraaccount Transfer
    T2001 Consolidation Transfer
    T2003 Transfer to External GL Entity
    T2004 Receivables Financing
    T9700 Payables and Receivables
    T9701 Funds Payable
    T9702 Funds Receivable
    T9900 Other|Gift Certificate Purchase|ATM Withdrawal|Check Withdrawal|International CC Withdrawal|Auto-sweep from Account`,
};

export const EVENT_CODES: readonly { code: string; meaning: Meaning; names: string }[] = (
  Object.entries(TABLE) as [Meaning, string][]
).flatMap(([meaning, lines]) =>
  lines.split('\n').map((line) => ({ code: line.trim().slice(0, 5), meaning, names: line.trim().slice(6) })),
);

const MEANINGS = new Map(EVENT_CODES.map(({ code, meaning }) => [code, meaning]));

const NAMES = new Map(EVENT_CODES.map(({ code, names }) => [code, names.split('|')[0]]));

/** A code's name. A type that is a name already stays as it is. */
export const nameOfType = (type: string): string => NAMES.get(type) ?? type;

export const isCode = (text: string): boolean => /^T\d{4}$/.test(text);

export function kindOf(meaning: Meaning | undefined, isDebit: boolean): MovementKind {
  if (meaning === 'refund') return isDebit ? 'payment' : 'reversal';
  if (meaning === 'undoing') return isDebit ? 'unknown' : 'reversal';
  return meaning === undefined || meaning === 'other' ? 'unknown' : meaning;
}

/** A range can make a code a payment. Only its own entry in the table can make it harmless. */
export function kindOfCode(code: string, isDebit: boolean): MovementKind {
  return /^T0[05]\d\d$/.test(code) ? 'payment' : kindOf(MEANINGS.get(code), isDebit);
}

const STATES_OF_LETTERS = new Map<string, TransactionState>([
  ['P', 'pending'],
  ['D', 'failed'],
  ['V', 'reversed'],
]);

/** A letter that is not known counts as money moved, so that the row is judged. */
export function stateOfLetter(letter: string): TransactionState {
  return STATES_OF_LETTERS.get(letter) ?? 'done';
}
