/** What follows a house number, in lower case. */
export const STREET = String.raw`(?:(?:[a-z]+\.? ){1,2}(?:st|street|rd|road|ave|avenue|way|lane|ln|drive|blvd|boulevard)|rue|avenue|boulevard)\b`;
