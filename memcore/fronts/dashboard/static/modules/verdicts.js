// Shows people's verdicts wherever a page has left room for them, and opens the desk from a Label button.
import { call } from "./api.js";
import { Outbox } from "./outbox.js";

const FRESH_MILLISECONDS = 2000;
const roots = new Set();
const reviews = new Map();
const outboxes = new Map();

/** Who is looking at a run or a project, and what has been said of it. The components of one page share one request. */
export function reviewOf({ run, project }, maxAge = FRESH_MILLISECONDS) {
  const pool = project ? { project } : { run };
  const name = JSON.stringify(pool);
  if (!(Date.now() - reviews.get(name)?.since < maxAge)) {
    const loading = call("verdicts", pool).then((review) => ({ ...review, outbox: outboxOf(pool, review.reviewer) }));
    loading.catch(() => reviews.delete(name));
    reviews.set(name, { since: Date.now(), loading });
  }
  return reviews.get(name).loading;
}

function outboxOf(pool, reviewer) {
  const name = JSON.stringify([pool, reviewer]);
  if (reviewer && !outboxes.has(name)) {
    outboxes.set(name, new Outbox(pool, reviewer));
    outboxes.get(name).addEventListener("saved", async ({ detail }) => {
      Object.assign((await reviewOf(pool, Infinity)).chips, detail.chips);
      roots.forEach((root) => paint(root));
      if (!outboxes.get(name).waiting.length) redrawFigures();
    });
  }
  return outboxes.get(name);
}

/** Some views are computed from the labels on the server. Streamlit reruns the page on a change of history. */
function redrawFigures() {
  const follows = (root) => root.isConnected && root.querySelector("[data-follows-labels]");
  if ([...roots].some(follows)) dispatchEvent(new PopStateEvent("popstate"));
}

export function watch(root) {
  if (!roots.has(root)) {
    roots.add(root);
    root.classList.add("watched");
    new MutationObserver(() => paint(root)).observe(root, { childList: true, subtree: true });
    root.addEventListener("click", (event) => onClick(root, event), { capture: true });
  }
  paint(root, FRESH_MILLISECONDS);
}

async function paint(root, maxAge = Infinity) {
  if (!root.isConnected) return roots.delete(root);
  const run = root.querySelector("[data-run]")?.dataset.run;
  const review = run && (await reviewOf({ run }, maxAge).catch(() => null));
  if (!review) return;
  root.classList.toggle("read-only", review.readOnly);
  for (const slot of root.querySelectorAll("[data-items]")) {
    const html = JSON.parse(slot.dataset.items).map((address) => review.chips[address] ?? "").join("");
    if (html !== (slot.painted ?? "")) slot.innerHTML = slot.painted = html; // escaped by its template
  }
}

async function onClick(root, event) {
  const button = event.target.closest("[data-label]");
  if (!button) return;
  event.stopImmediatePropagation();
  const { run, label: address, decide, withdraw } = button.dataset;
  const { reviewer, outbox } = await reviewOf({ run });
  if (!reviewer) {
    return location.assign(`/signin?${new URLSearchParams({ next: location.pathname + location.search })}`);
  }
  if (withdraw !== undefined) {
    if (isConfirmed(button)) outbox.add({ run, address }, { verdict: "withdrawn", decision: decide !== undefined });
    return;
  }
  const [{ Desk }, { SingleItemFeed }] = await Promise.all([import("./desk.js"), import("./feeds.js")]);
  const dialog = Object.assign(document.createElement("dialog"), { className: "root" });
  root.after(dialog);
  dialog.showModal();
  const desk = await Desk.open(dialog, new SingleItemFeed({ run, address, settling: decide !== undefined }, () => dialog.close()));
  dialog.onclose = () => {
    desk.close();
    dialog.remove();
  };
}

/** The first press only asks. Leaving the button takes the question back. */
function isConfirmed(button) {
  if (button.isAsking) return (button.disabled = true);
  const words = button.textContent;
  Object.assign(button, { isAsking: true, textContent: `Really ${words.toLowerCase()}?` });
  button.onblur = () => Object.assign(button, { isAsking: false, textContent: words });
  return false;
}
