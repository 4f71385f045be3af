// Private-use characters carry what the markup meant into the plain text. Those that a caller sends are removed first.

/** A decimal mark that cannot be one of grouping: raised cents, or the point of a number in XML or JSON. */
export const POINT = '\ue000';
/** Where markup within a line opened and closed. Shops put it between a price's sign, units and cents. */
export const OPENED = '\ue001';
export const CLOSED = '\ue002';
/** Stands before the value of a field that holds no money, such as a quantity. */
export const NOT_MONEY = '\ue003';
/** The document says that it is a credit note, whose amounts are written without a sign. */
export const CREDIT_NOTE = '\ue004';

export const withoutMarkers = (text: string): string => text.replace(/[\ue000-\ue004]/g, ' ');
