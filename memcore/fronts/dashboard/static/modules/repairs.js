// Reviewing repairs by keyboard. Each decision is a label, sent as the labelling desk sends its own.
import { Outbox } from "./outbox.js";
import { element } from "./text.js";

const REJECTION = { verdict: "correct", decision: true };
const ALIASES = { arrowdown: "j", arrowup: "k" };
const outboxes = new Map(); // they outlive the page, so that leaving it loses nothing

export class RepairList {
  closing = new AbortController();

  constructor(root, visit) {
    Object.assign(this, { root, visit });
    const { signal } = this.closing;
    // Before Streamlit's own keys, of which R reruns the page.
    window.addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    root.addEventListener("click", (event) => this.onClick(event), { signal });
  }

  close() {
    this.closing.abort();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  show({ html, project, reviewer }) {
    if (html === this.html) return;
    Object.assign(this, { html, reviewer, history: [], editor: null });
    this.root.innerHTML = html; // escaped by its template
    this.page = this.find(".repairs").dataset;
    this.rows = [...this.root.querySelectorAll("article")];
    if (reviewer) this.connect(project);
    this.moveTo(this.rows.findIndex((row) => "wanted" in row.dataset));
    this.drawStatus();
    this.find(".repairs").focus({ preventScroll: true });
  }

  connect(project) {
    const name = JSON.stringify([project, this.reviewer]);
    if (!outboxes.has(name)) outboxes.set(name, new Outbox({ project }, this.reviewer));
    if (this.outbox === outboxes.get(name)) return;
    this.outbox = outboxes.get(name);
    this.outbox.addEventListener("change", () => this.drawStatus(), { signal: this.closing.signal });
  }

  // Input

  onKey(event) {
    const [target] = event.composedPath();
    if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing || !this.rows) return;
    const key = event.key.toLowerCase();
    if (target === this.editor) {
      if (key !== "escape" && (key !== "enter" || event.shiftKey)) return;
      this.closeEditor(key === "enter");
    } else if (target.matches("input, textarea, select") || !this.act(ALIASES[key] ?? key, event.repeat)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  onClick(event) {
    const { target } = event;
    if (target === this.editor) return;
    const address = target.closest("a[href^='./']")?.getAttribute("href");
    if (address && !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey)) {
      event.preventDefault();
      return this.leaveFor(address);
    }
    const row = target.closest("article");
    if (row && !this.editor) this.moveTo(this.rows.indexOf(row));
    const key = target.closest("[data-key]")?.dataset.key;
    if (key && this.editor) this.closeEditor(key === "a");
    else if (key) this.act(key);
  }

  /** Says whether the key is one of the list's. A held key may move, but decides only once. */
  act(key, isRepeat) {
    const control = this.find(`[data-key="${CSS.escape(key)}"]`);
    if (!control) return false;
    const decision = {
      a: () => this.accept(),
      d: () => this.accept(""),
      e: () => this.openEditor(),
      r: () => this.decide(REJECTION, "rejected", "Keep"),
    }[key];
    if (key === "j" || key === "k") this.moveTo(Math.min(this.rows.length - 1, this.at + (key === "j" ? 1 : -1)));
    else if (isRepeat) return true;
    else if (decision && !this.reviewer) location.assign(this.find(".who").href);
    else if (decision && this.row) decision();
    else if (key === "z") this.undo();
    else if (key === "n") this.turn(this.rows.filter(({ dataset }) => dataset.state === this.page.view).length);
    else if (key === "p") this.turn(-this.page.size);
    else if (control.matches("a")) this.leaveFor(control.getAttribute("href"));
    return true;
  }

  /** After the last row no row is current, so that one key too many does not overrule the last decision. */
  moveTo(position) {
    this.row?.classList.remove("current");
    this.at = Math.max(0, position);
    this.row = this.rows[this.at];
    this.row?.classList.add("current");
    this.row?.scrollIntoView({ block: "nearest" });
    this.find('[data-key="n"]')?.classList.toggle("due", !this.row);
  }

  /** Decided rows leave the view, so the next page starts after only those that stay. */
  turn(rows) {
    const parameters = new URLSearchParams(location.search);
    parameters.set("start", Math.max(0, Number(this.page.start) + rows));
    this.leaveFor(`./repairs?${parameters}`);
  }

  /** Waits for the decisions to be stored, since the next view is drawn from them. */
  leaveFor(address) {
    this.destination = address;
    this.drawStatus();
  }

  // Deciding

  accept(correction) {
    const { accept } = JSON.parse(this.row.dataset.decisions);
    const opinion = { ...accept, correction: correction ?? accept.correction };
    this.decide(opinion, "confirmed", opinion.correction ? "Rewrite" : "Delete", correction);
  }

  decide(opinion, state, words, text) {
    const { row } = this;
    row.proposed ??= row.querySelector(".change").innerHTML;
    this.history.push({ at: this.at, html: row.innerHTML, state: row.dataset.state, opinion: row.opinion });
    this.send(opinion, state);
    const change = row.querySelector(".change");
    if (text === undefined) change.innerHTML = row.proposed;
    else change.replaceChildren(...(text ? wordDiff(row.dataset.was, text) : [row.dataset.was]));
    const by = `${state === "rejected" ? "Rejected" : "Confirmed"} by ${this.reviewer}`;
    row.querySelector("p.decision").replaceChildren(element("b", "", words), element("span", "quiet small", by));
    this.moveTo(this.at + 1);
  }

  /** Nothing is deleted: it records the decision that stood before, or else a withdrawal. */
  undo() {
    const last = this.history.pop();
    if (!last) return;
    this.moveTo(last.at);
    this.row.innerHTML = last.html;
    this.send(last.opinion ?? JSON.parse(this.row.dataset.decisions).undo, last.state);
  }

  send(opinion, state) {
    const { row } = this;
    const { run, address, key } = JSON.parse(row.dataset.decisions);
    this.count(row.dataset.state, -1);
    this.count(state, 1);
    row.dataset.state = state;
    row.opinion = opinion;
    this.outbox.add({ run, address, key }, opinion);
  }

  openEditor() {
    if (this.editor) return this.editor.focus();
    const value = this.row.opinion?.correction || this.row.dataset.draft;
    const placeholder = "The new text. Enter saves it, and Esc cancels.";
    this.editor = Object.assign(element("textarea"), { value, placeholder, maxLength: 5000, dir: "auto", ariaLabel: "The new text" });
    this.editor.row = this.at;
    this.row.querySelector(".change").after(this.editor);
    this.editor.focus();
    this.editor.setSelectionRange(value.length, value.length);
    this.drawStatus();
  }

  /** An empty or unchanged text is no rewrite, and must not pass for a deletion. */
  closeEditor(saves) {
    const { editor } = this;
    const text = editor.value.trim();
    this.editor = null;
    editor.remove();
    this.moveTo(editor.row);
    this.find(".repairs").focus({ preventScroll: true });
    if (saves && text && text !== this.row.dataset.was.trim()) this.accept(text);
    this.drawStatus();
  }

  // Drawing

  count(state, change) {
    const node = this.find(`[data-count="${state}"]`);
    node.dataset.value = Number(node.dataset.value) + change;
    node.textContent = Number(node.dataset.value).toLocaleString("en");
  }

  drawStatus() {
    const waiting = this.outbox?.waiting.length;
    const error = this.outbox?.error;
    const idle = this.editor ? "Enter saves the text, and Esc cancels" : this.rows.some((row) => row.opinion) ? "All saved" : "";
    this.find(".saving").textContent = error || (waiting ? `Saving ${waiting}…` : idle);
    this.find(".saving").classList.toggle("trouble", Boolean(error));
    if (this.destination && (!waiting || error)) {
      this.visit(this.destination);
      this.destination = null;
    }
  }
}

/** Marks what lies between the words that both texts start and end with. */
function wordDiff(before, after) {
  const [old, now] = [before, after].map((text) => text.match(/\s*\S+/g) ?? []);
  const [start, end] = [[], []];
  while (old.length && old[0] === now[0]) {
    start.push(old.shift());
    now.shift();
  }
  while (old.length && old.at(-1) === now.at(-1)) {
    end.unshift(old.pop());
    now.pop();
  }
  const part = (tag, words) => (words.length ? [" ", element(tag, "", words.join("").trim())] : []);
  return [start.join(""), ...part("del", old), ...part("ins", now), end.join("")];
}
