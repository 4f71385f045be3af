import type { TransactionState } from '#contracts';
import { EVENT_CODES, isCode, kindOf, kindOfCode, type Meaning, type MovementKind } from '../codes.js';
import { dictionary, keyOf, remembering } from '../words.js';
import { TYPE_NAMES } from './type-names.js';

const TYPES = new Map([
  ...dictionary(TYPE_NAMES),
  ...EVENT_CODES.flatMap(({ meaning, names }) => [...dictionary<Meaning>({ [meaning]: names })]),
]);

/** The older history says in each type which way it went. */
const DIRECTION =
  /(sent|received|gesendet|erhalten|envoyee?|recue?|enviad[oa]|recibid[oa]|inviat[oa]|ricevut[oa]|recebid[oa])$/;

const typeNamed = remembering(
  (name: string) => TYPES.get(keyOf(name)) ?? TYPES.get(keyOf(name).replace(DIRECTION, '')),
);
const meaningOf = (name: string): Meaning | undefined => (name.length > 200 ? undefined : typeNamed(name));

/** Whether Outlay has a reading of its own for this name or code. */
export const isKnownType = (name: string): boolean => isCode(name) || meaningOf(name) !== undefined;

export const isRefundType = (name: string): boolean => name === 'T1107' || meaningOf(name) === 'refund';

/** The code decides. Where it needs a look, the name can make the row a payment, but cannot make a debit harmless. */
export function kindOfRow(type: string, code: string, isDebit: boolean): MovementKind {
  const named = isCode(type) ? kindOfCode(type, isDebit) : kindOf(meaningOf(type), isDebit);
  if (!isCode(code)) return named;
  const coded = kindOfCode(code, isDebit);
  return coded === 'unknown' && (named === 'payment' || !isDebit) ? named : coded;
}

const STATES = dictionary<TransactionState>({
  pending: `Pending|Unclaimed|Uncleared|Processing|Ausstehend|Offen|Nicht abgerufen|En attente|Non réclamé|Pendiente
    Sin reclamar|In sospeso|Non riscosso|Pendente|Não reclamado|In behandeling|Niet opgeëist|Oczekujące|Oczekująca
    W toku|保留中|未受領`,
  failed: `Denied|Failed|Canceled|Cancelled|Voided|Expired|Refused|Abgelehnt|Fehlgeschlagen|Storniert|Abgelaufen|Refusé
    Annulé|Échec|Expiré|Denegado|Rechazado|Cancelado|Caducado|Rifiutato|Rifiutata|Annullato|Annullata|Scaduto|Scaduta
    Negado|Recusado|Expirado|Geweigerd|Mislukt|Geannuleerd|Verlopen|Odrzucono|Anulowano|拒否|失敗|キャンセル済み`,
  reversed: `Reversed|Refunded|Returned|Zurückgezahlt|Rückgängig gemacht|Zurückgebucht|Remboursé|Retourné|Reembolsado
    Devuelto|Rimborsato|Rimborsata|Stornato|Stornata|Estornado|Devolvido|Terugbetaald|Teruggeboekt|Zwrócono
    Cofnięto|返金済み`,
});

const stateNamed = remembering((name: string) => STATES.get(keyOf(name)));

/** A status that is not known counts as money moved, so that the row is judged. */
export const stateOfStatus = (status: string): TransactionState => stateNamed(status.slice(0, 40)) ?? 'done';

export type Impact = 'debit' | 'credit' | 'memo';

const IMPACTS = dictionary<Impact>({
  debit: 'Debit|Soll|Cargo|Débito|Addebito|Af|Obciążenie|引落し|引き落とし',
  credit: 'Credit|Haben|Crédito|Accredito|Bij|Uznanie|入金',
  memo: 'Memo|Memorando|Promemoria|Nota|Notatka|メモ|備考',
});

export const impactNamed: (name: string) => Impact | undefined = remembering((name: string) =>
  IMPACTS.get(keyOf(name)),
);
