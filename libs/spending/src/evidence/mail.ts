import iconv from 'iconv-lite';
import { decode } from 'libqp';

/** A header, an encoded character of UTF-8, an encoded attribute, or a full line that is continued. `=20` alone proves nothing. */
const QUOTED_PRINTABLE = [
  /^content-transfer-encoding: ?quoted-printable/im,
  /=[C-F][\dA-F](?:=\r?\n)?=[89AB][\dA-F]|=3D["']/,
  /^(?=.{0,70} ).{71,74}[^=\n]=\r?$/m,
];
const CHARSET = /\bcharset=(?:3D)?"?(utf-8|iso-8859-(?:[1-9]|1[3-6])|windows-125[0-8])\b/i;
const PART_BOUNDARY = /^(?=--[^\s-]|-{3,}=?_)/m;
/** An excerpt may show nothing of its encoding but a line that is continued. A sum's equals sign is none. */
const SOFT_BREAK = /(?<![=\s])=\r?\n(?<![x×*+] ?[\p{Sc}\d.,]{1,20}=\r?\n)/gu;

function partText(part: string): string {
  if (!QUOTED_PRINTABLE.some((sign) => sign.test(part))) return part.replace(SOFT_BREAK, '');
  const charset = CHARSET.exec(part)?.[1] ?? 'utf-8';
  return iconv.decode(decode(iconv.encode(part, charset)), charset);
}

/** Decodes the parts of a mail that are quoted-printable. Each part has an encoding of its own. */
export const mailText = (source: string): string =>
  source.includes('=') ? source.split(PART_BOUNDARY).map(partText).join('') : source;
