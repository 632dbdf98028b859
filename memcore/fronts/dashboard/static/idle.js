// Tells the server when a page that is out of date can be redrawn without losing a click or any typing.

const PAUSE_MILLISECONDS = 400; // a click that was just made reaches the server first
const REPEAT_MILLISECONDS = 2000;
const OVERLAYS = "[role=dialog], [role=listbox]";
const FIELDS = ":is(.stTextInput, .stTextArea, .stNumberInput) :is(input, textarea)";

let quietFrom = 0;
let isPressed = false;
let unsent = null; // Streamlit sends a field's text only on Enter, or on leaving the field

function listen(type, note) {
  const listener = (event) => {
    quietFrom = performance.now();
    note(event);
  };
  addEventListener(type, listener, { capture: true });
}

listen("pointerdown", (event) => (isPressed = event.button === 0));
listen("pointerup", () => (isPressed = false));
listen("pointercancel", () => (isPressed = false));
listen("focusout", () => (unsent = null));
listen("input", ({ target }) => (unsent = target.matches(FIELDS) ? target : null));
listen("keydown", ({ key, target, ctrlKey, metaKey }) => {
  if (key === "Enter" && (target.matches("input") || ctrlKey || metaKey)) unsent = null;
});

function isBusy() {
  const isInOverlay = [...document.querySelectorAll(OVERLAYS)].some((overlay) => overlay.checkVisibility());
  return isPressed || isInOverlay || Boolean(unsent?.isConnected);
}

export default function ({ data, parentElement, setTriggerValue }) {
  clearInterval(parentElement.timer);
  if (!data.isOutOfDate) return undefined;
  let askedAt = -Infinity;
  parentElement.timer = setInterval(() => {
    const now = performance.now();
    if (isBusy()) quietFrom = now;
    if (now - quietFrom < PAUSE_MILLISECONDS || now - askedAt < REPEAT_MILLISECONDS) return;
    askedAt = now;
    setTriggerValue("idle", true);
  }, 100);
  return () => clearInterval(parentElement.timer);
}
