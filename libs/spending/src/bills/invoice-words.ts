const wordsIn = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** What stands before a number and is no part of it. No single letter is here, since those count a series. */
export const LABELS = wordsIn(`
  sales purchase supplier vendor commercial
  invoice invoices inv invno bill tax proforma no nr num numb number numero nummer id ref reference doc document order our your
  rechnung rechnungsnummer rechnungsnr rech re rg rnr beleg facture fact fac factura fattura fatt fatura faktura factuur
  factuurnummer lasku счет 請求書 請求書番号 发票 发票号
`);

/** What is added to a number when the same bill comes again. */
export const NOTES = wordsIn(`
  reminder copy duplicate dup resend resent resubmitted resubmission retry again overdue past due unpaid notice final first
  second third original revised revision rev version corrected correction updated reissued new pdf
  mahnung erinnerung zahlungserinnerung kopie duplikat korrektur rappel relance copie duplicata recordatorio copia duplicado
  sollecito lembrete herinnering
`);

/** What a model writes where it found no number, perhaps in a sentence. */
export const NEGATIONS = wordsIn(`
  unknown tbd tba tbc na none null undefined not missing unavailable unspecified unnumbered unreadable illegible placeholder
  redacted cannot unable awaiting
  unbekannt keine kein nicht inconnu inconnue aucun aucune desconocido ninguno ninguna sconosciuto nessuno onbekend geen
  entfallt nvt nao sem brak нет なし 無し 不明 无 無 未知 없음
`);

/** These say the same only by themselves, or with labels. */
export const STAND_INS = wordsIn(`
  todo nil nan provided available given specified stated found yet pending empty blank without false see attached attachment
  to be determined confirmed advised assigned there is was has it the a an on in
  follow later email mail receipt various misc string object example
  ohne ka vorhanden sans non fourni disponible sin sn nd senza
`);
