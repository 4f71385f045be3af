import type { TransactionState } from '#contracts';
import { EVENT_CODES, isCode, kindOf, kindOfCode, type Meaning, type MovementKind } from '../codes.js';
import { dictionary, keyOf, remembering } from '../words.js';
import { TYPE_NAMES } from './type-names/index.js';

const TYPES = new Map([
  ...TYPE_NAMES.flatMap((names) => [...dictionary(names)]),
  ...EVENT_CODES.flatMap(({ meaning, names }) => [...dictionary<Meaning>({ [meaning]: names })]),
]);

/** The older history says in each type which way it went. */
const DIRECTION =
  /^(已发送|已收到|已傳送|已發送)|(已发送|已收到|已傳送|已發送|sent|received|gesendet|erhalten|envoyee?|recue?|enviad[oa]|recibid[oa]|inviat[oa]|ricevut[oa]|recebid[oa])$/;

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
    W toku|保留中|未受領
    En cours|En cours de traitement|Non compensé|Não solicitado|Em processamento|Processando|Não compensado
    待处理|处理中|正在处理|待定|未认领|无人认领|未领取|未结清|待處理|處理中|未領取|未認領|尚未領取|未結清`,
  failed: `Denied|Failed|Canceled|Cancelled|Voided|Expired|Refused|Abgelehnt|Fehlgeschlagen|Storniert|Abgelaufen|Refusé
    Annulé|Échec|Expiré|Denegado|Rechazado|Cancelado|Caducado|Rifiutato|Rifiutata|Annullato|Annullata|Scaduto|Scaduta
    Negado|Recusado|Expirado|Geweigerd|Mislukt|Geannuleerd|Verlopen|Odrzucono|Anulowano|拒否|失敗|キャンセル済み
    Rejeté|Échoué|Rejeitado|Anulado|Falhou|Com falha|已拒绝|被拒绝|拒绝|失败|已失败|已取消|已作废|已过期|已拒絕|遭拒|拒絕|已失敗
    已作廢|已過期`,
  reversed: `Reversed|Refunded|Returned|Zurückgezahlt|Rückgängig gemacht|Zurückgebucht|Remboursé|Retourné|Reembolsado
    Devuelto|Rimborsato|Rimborsata|Stornato|Stornata|Estornado|Devolvido|Terugbetaald|Teruggeboekt|Zwrócono
    Cofnięto|返金済み|Renvoyé|Revertido|已撤销|已退款|已退回|已退还|已撤銷|已退還`,
});

const stateNamed = remembering((name: string) => STATES.get(keyOf(name)));

/** A status that is not known counts as money moved, so that the row is judged. */
export const stateOfStatus = (status: string): TransactionState => stateNamed(status.slice(0, 40)) ?? 'done';

export type Impact = 'debit' | 'credit' | 'memo';

const IMPACTS = dictionary<Impact>({
  debit: 'Debit|Soll|Cargo|Débito|Addebito|Af|Obciążenie|引落し|引き落とし|借记|借方|扣款|支出|借記|扣帳',
  credit: 'Credit|Haben|Crédito|Accredito|Bij|Uznanie|入金|贷记|贷方|入账|收入|貸記|貸方|入帳',
  memo: 'Memo|Memorando|Promemoria|Nota|Notatka|メモ|備考|Lembrete|备忘|备忘录|备注|備忘|備忘錄|備註',
});

export const impactNamed: (name: string) => Impact | undefined = remembering((name: string) =>
  IMPACTS.get(keyOf(name)),
);
