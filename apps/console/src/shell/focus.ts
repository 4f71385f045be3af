/**
 * When the element with the focus is removed, as an answered card or a dialog is, the browser starts again from the
 * top. This moves the focus to the receipt instead, or else to the panel that it was in. It returns its own undoing.
 */
export function keepFocusIn(main: HTMLElement): () => void {
  let focused: Element | undefined;
  let panel: HTMLElement | null = null;
  const remember = ({ target }: FocusEvent): void => {
    focused = target as Element;
    if (!focused.closest('dialog')) panel = focused.closest('.panel');
  };
  const observer = new MutationObserver(() => {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    const next = main.querySelector<HTMLElement>('.receipt') ?? (panel?.isConnected ? panel : main);
    next.tabIndex = -1;
    next.focus({ preventScroll: true });
  });
  main.addEventListener('focusin', remember);
  observer.observe(main, { childList: true, subtree: true });
  return () => {
    main.removeEventListener('focusin', remember);
    observer.disconnect();
  };
}
