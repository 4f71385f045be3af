// Makes the README's screenshot from a real run: `outlay up`, an agent's day, and the console in Chromium.
import { launchBrowser, whenLoaded } from './console/browser.js';
import { playOfficeDay } from './console/office-day.js';
import { startOutlay } from './outlay/start.js';

const FILE = 'docs/console.png';

const browser = await launchBrowser();
const outlay = await startOutlay({ mode: 'embedded' });
try {
  const { refused } = await playOfficeDay(outlay);
  const page = await browser.newPage({ viewport: { width: 1240, height: 1132 }, deviceScaleFactor: 1.5 });
  await page.goto(`${outlay.access.url}/#key=${outlay.access.adminKey}`);
  await page.goto(`${outlay.access.url}/#/trace/${refused.id}`);
  await page.getByText('Records proven', { exact: true }).first().waitFor();
  await whenLoaded(page);
  await page.screenshot({ path: FILE });
  console.log(`Wrote ${FILE}`);
} finally {
  await Promise.all([browser.close(), outlay.stop()]);
}
