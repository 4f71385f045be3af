import type { Browser, Page } from 'playwright-core';
import { findProgram } from '../scratch.js';

/** The headless shell comes first: the full browser builds a window for every page, at twice the cost. */
export const CHROMIUM: string | undefined =
  findProgram('chromium-headless-shell') ?? findProgram('chromium') ?? findProgram('google-chrome');

export async function launchBrowser(): Promise<Browser> {
  if (!CHROMIUM) throw new Error('Install Chromium: neither chromium nor google-chrome is on the PATH');
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath: CHROMIUM,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

/** Resolves once a page of the console has its heading and everything that it loads. */
export async function whenLoaded(page: Page): Promise<void> {
  await page.locator('body:has(h1):not(:has(.loading))').waitFor();
}
