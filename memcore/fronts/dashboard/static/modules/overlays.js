// Makes Streamlit's dialogs, popovers and toasts work with a keyboard and a screen reader.
// A dialog's own Tab order skips whatever a component draws, and a popover comes at the very end of the page's.

const DIALOG = "[data-testid=stDialog]";
const POPOVER = "[data-testid=stPopoverBody]";
const OPEN_POPOVER_BUTTON = "[data-testid=stPopoverButton][aria-expanded=true]";

let findOpener = () => null;
let hadDialog = false;

addEventListener("keydown", onKey, { capture: true });
addEventListener("click", rememberOpener, { capture: true });
new MutationObserver(onChange).observe(document.body, { childList: true, subtree: true });

function onKey(event) {
  if (event.key !== "Tab") return;
  const focused = event.composedPath()[0];
  const stops = tabOrder(focused);
  if (!stops.length) return;
  const place = stops.indexOf(focused);
  const next = event.shiftKey ? Math.max(place, 0) - 1 : (place + 1) % stops.length;
  event.preventDefault();
  event.stopPropagation();
  stops.at(next).focus();
}

/** The stops that Tab goes round. There are none if the browser's own order will do. */
function tabOrder(focused) {
  const dialog = document.querySelector(`${DIALOG} [role=dialog]`);
  if (dialog) return tabStops(dialog);
  const button = document.querySelector(OPEN_POPOVER_BUTTON);
  const popover = document.querySelector(POPOVER);
  const stops = button && popover ? [button, ...tabStops(popover)] : [];
  return stops.includes(focused) ? stops : [];
}

function tabStops(parent) {
  return [...parent.querySelectorAll("*")].flatMap((each) => {
    if (each.shadowRoot) return tabStops(each.shadowRoot);
    // While the focus is outside a popover, Streamlit moves each tabindex in it to data-tabindex.
    const index = Number(each.dataset.tabindex ?? each.tabIndex);
    return index >= 0 && !each.disabled && each.checkVisibility() ? [each] : [];
  });
}

function rememberOpener(event) {
  if (hadDialog) return;
  const opener = event.composedPath()[0].closest("a, button");
  const root = opener?.getRootNode();
  // A component may be drawn again while the dialog is open.
  findOpener = () => (opener?.isConnected ? opener : [...(root?.querySelectorAll("a") ?? [])].find((link) => link.href === opener.href));
}

function onChange() {
  const hasDialog = Boolean(document.querySelector(DIALOG));
  if (hadDialog && !hasDialog) findOpener()?.focus({ preventScroll: true });
  hadDialog = hasDialog;
  for (const toast of document.querySelectorAll("[data-testid=stToast]:not([aria-label])")) {
    toast.setAttribute("aria-label", "Notice");
  }
}
