// Two rules for the whole page, so that no screen can forget them.

const CONTROL = "button, a";

/**
 * The second click of a double click lands on whatever has taken the first one's place, such as
 * the next row's button or a dialog's. A held Enter key does the same.
 */
export function ignoreRepeats(): void {
  function ignore(event: Event): void {
    const control = (event.target as Element).closest(CONTROL);
    // People do click quickly through pictures.
    if (!control || control.closest(".yarl__root")) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignore(event),
    true,
  );
}

/** When what has the focus is removed, the next item in its list takes it, or else the page. */
export function rescueFocus(): void {
  let focused: Element | undefined;
  let heirs: (Element | null | undefined)[] = [];
  addEventListener("focusin", ({ target }) => {
    focused = target as Element;
    if (focused.closest("dialog")) return;
    const item = focused.closest("article");
    heirs = [item, item?.nextElementSibling, item?.previousElementSibling];
  });
  new MutationObserver(() => {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    const heir = [...heirs, document.querySelector("main")].find((it) => it?.isConnected);
    if (!(heir instanceof HTMLElement)) return;
    if (heir.tabIndex < 0) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
