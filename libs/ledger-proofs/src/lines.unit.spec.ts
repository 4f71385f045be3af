import { toMessage } from '#contracts';
import { canonicalJson } from '#signing';
import { chain, exportOf, History, LEDGER_KEYS } from './history.fixture.js';
import { readExportMessages, readLines, verifyLines } from './index.js';

const history = new History().announceKeys().register({ agent: 'Käufer 買手 😀' }).pay('A', '6.40');
const lines = exportOf(chain(history.events));
const text = `${lines.join('\n')}\n`;
const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`;

function verifyBytes(bytes: Buffer, chunkBytes = 7) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, at) =>
    bytes.subarray(at * chunkBytes, (at + 1) * chunkBytes),
  );
  return verifyLines(readLines(chunks), { keys: LEDGER_KEYS });
}

describe('an export as people save it', () => {
  it.each([
    ['with CRLF and a byte-order mark', Buffer.from(windows)],
    ['as UTF-16', Buffer.from(windows, 'utf16le')],
    ['as big-endian UTF-16', Buffer.from(windows, 'utf16le').swap16()],
    ['without its last newline', Buffer.from(text.trim())],
    ['with blank lines', Buffer.from(`\n${text.replaceAll('\n', ' \n\n')}`)],
  ])('verifies %s', async (_, bytes) => {
    expect(await verifyBytes(bytes)).toMatchObject({ intact: true, records: 9 });
  });

  it('counts lines as an editor does', async () => {
    const edited = `\r\n${windows.slice(1).replace('"amount":"6.40"', '"amount":"0.40"')}`;
    expect((await verifyBytes(Buffer.from(edited), 1)).faults).toMatchObject([{ first: 6, line: 8 }]);
  });

  it('does not pass when a code page has changed its bytes', async () => {
    const own = exportOf(chain(new History().announceKeys().register({ agent: 'Käufer' }).events)).join('\n');
    expect((await verifyBytes(Buffer.from(own))).intact).toBe(true);
    expect((await verifyBytes(Buffer.from(own, 'latin1'))).intact).toBe(false);
  });

  it.each([
    ['', 'is empty'],
    ['Date,Amount\n2027-01-01,6.40\n', 'is not a ledger export'],
    ['PK\x03\x04', 'is compressed'],
    ['x'.repeat(17 * 1024 * 1024), 'has a line of more than'],
  ])('refuses an unrelated file (%#)', async (content, message) => {
    await expect(verifyBytes(Buffer.from(content), 65_536)).rejects.toThrow(message);
  });

  it('is canonical JSON that gives back the published messages', async () => {
    expect(lines.map((line) => canonicalJson(JSON.parse(line)))).toEqual(lines);
    const messages: string[] = [];
    for await (const message of readExportMessages(lines)) messages.push(message);
    expect(messages).toEqual(history.events.map(toMessage));
  });
});
