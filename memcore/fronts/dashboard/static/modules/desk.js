// The labelling desk: one item at a time, and one key for each thing to do.
import { call } from "./api.js";
import { drawChoices, drawEvidence, drawItem, keyed } from "./sheet.js";
import { element, selectedIn } from "./text.js";
import { reviewOf } from "./verdicts.js";

const MOST_PARTS = 50;
const KEYS_WAIT_MILLISECONDS = 5000;
const FIELDS = { e: "correction", n: "note", t: "tags" };
const FRAME = `
<div class="desk" tabindex="-1">
  <header><b class="count"></b><span class="bar added"><span></span></span><span class="saving quiet" role="status"></span></header>
  <div class="panes">
    <section class="card">
      <div class="item"></div>
      <div class="fields">
        <label for="correction"><kbd>E</kbd> Should be</label><textarea id="correction" rows="1" maxlength="5000"></textarea>
        <label for="note"><kbd>N</kbd> Note</label><textarea id="note" rows="1" maxlength="5000"></textarea>
        <label for="tags"><kbd>T</kbd> Tags</label><input id="tags" list="known" maxlength="500" autocomplete="off">
      </div>
      <datalist id="known"></datalist>
      <p class="question quiet"></p>
      <div class="choices"></div>
    </section>
    <section class="card evidence"></section>
  </div>
  <div class="rest" hidden></div>
  <div class="last"></div>
  <footer></footer>
</div>`;

/** Digits are matched by physical key, since some keyboards need Shift for them. */
function keyOf(event) {
  return event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase();
}

export class Desk {
  history = [];
  drafts = new Map(); // by the item's key, so that they outlast a skip
  typedAhead = null; // keys that were pressed while an item was being fetched
  withDialogue = false;
  closing = new AbortController();

  static async open(root, feed) {
    for (;;) {
      try {
        return new Desk(root, feed, await reviewOf(feed));
      } catch (error) {
        root.textContent = error.message;
        await new Promise((resolve) => setTimeout(resolve, 1000));
        if (!root.isConnected) return { close() {} };
      }
    }
  }

  constructor(root, feed, { outbox, tags }) {
    Object.assign(this, { root, feed, outbox, tags: new Set(tags) });
    root.innerHTML = FRAME;
    const { signal } = this.closing;
    // Before Streamlit's and the player's own keys.
    window.addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    root.addEventListener("click", (event) => this.onClick(event), { signal });
    root.addEventListener("mouseup", () => setTimeout(() => this.takeSelection()), { signal });
    root.addEventListener("keyup", ({ key }) => key === "Shift" && this.takeSelection(), { signal });
    outbox.addEventListener("change", () => this.drawStatus(), { signal });
    outbox.addEventListener("saved", ({ detail }) => this.reveal(detail), { signal });
    this.find(".desk").focus({ preventScroll: true });
    this.advance();
  }

  close() {
    this.closing.abort();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  // Input

  onKey(event) {
    const [target] = event.composedPath();
    if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing) return;
    if (target.matches("input, textarea, select")) {
      const leaves = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!leaves || !this.root.contains(target)) return;
      this.find(".desk").focus();
    } else if (this.typedAhead) {
      if (!event.repeat) this.typedAhead.push(event);
    } else if (!this.act(keyOf(event), event.repeat)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  onClick({ target }) {
    const key = target.closest("[data-key]")?.dataset.key;
    if (target.matches("mark.chosen") && !this.selection().length) this.unselect(target);
    if (!key) return;
    this.find(".desk").focus();
    this.act(key);
  }

  /** Says whether the key is one of the desk's. A held key acts once, since nobody reads that fast. */
  act(key, isRepeat) {
    const choice = this.sheet?.choices.find((each) => each.key === key);
    const action = choice ? () => this.give(choice) : this.actions().find((each) => each.key === key)?.run;
    if (action && !isRepeat && !this.typedAhead) action();
    return Boolean(action);
  }

  actions() {
    const { sheet, feed } = this;
    const omitted = sheet && this.draft.evidence.at(-1);
    return [
      this.history.length && { key: "z", words: "Undo", run: () => this.undo() },
      sheet && { key: "s", words: sheet.isAside || feed.finish ? "Cancel" : "Skip", run: () => this.skip() },
      !sheet && feed.skipped.size && { key: "s", words: "Go back to skipped items", run: () => this.unskip() },
      sheet && { key: "d", words: "Dialogue", run: () => this.toggleDialogue() },
      omitted && { key: "o", words: "Memory left out the selected words", run: () => this.recordOmission(omitted) },
      sheet?.hasGold && { key: "g", words: "The gold is wrong", run: () => this.openAside(`gold:${sheet.ref}`) },
      ...Object.entries(sheet ? FIELDS : {}).map(([key, id]) => ({ key, run: () => this.edit(id) })),
    ].filter(Boolean);
  }

  // Labelling

  give({ verdict, fault }) {
    const { sheet } = this;
    const opinion = structuredClone({ ...this.readFields(), verdict, fault });
    if (opinion.correction === sheet.text) opinion.correction = "";
    opinion.tags.forEach((tag) => this.tags.add(tag));
    this.history.push(sheet);
    this.outbox.add(sheet, opinion);
    this.leave(1);
  }

  /** Nothing is deleted: it records the label that stood before, or else a withdrawal. */
  undo() {
    const sheet = this.history.pop();
    if (this.sheet) this.readFields();
    this.outbox.add(sheet, this.ownLabel(sheet) ?? { verdict: "withdrawn", decision: this.decides(sheet) });
    this.feed.sheets.unshift(sheet);
    this.count(sheet, -1, 1);
    this.advance();
  }

  skip() {
    this.readFields();
    if (!this.sheet.isAside) this.feed.skipped.add(this.sheet.key);
    this.leave(0);
  }

  unskip() {
    this.feed.skipped.clear();
    this.feed.loading = true;
    this.advance();
  }

  leave(given) {
    this.count(this.feed.sheets.shift(), given, -1);
    this.advance();
  }

  count(sheet, given, left) {
    if (sheet.isAside) return;
    this.feed.given += given;
    this.feed.left += left;
  }

  advance() {
    this.draw();
    // The reviewer has outrun the server. Their keys wait for the next items, unless those take too long.
    if (this.feed.wantsMore && !this.feed.error && this.history.length) this.outrun = this.typedAhead ??= [];
    this.feed.refill(this.outbox, () => {
      if (this.closing.signal.aborted) return;
      const keys = this.outrun?.filter(({ timeStamp }) => performance.now() - timeStamp < KEYS_WAIT_MILLISECONDS);
      if (keys) this.outrun = this.typedAhead = null;
      if (this.feed.wantsMore) this.advance();
      else if (!this.sheet || this.sheet !== this.feed.sheets[0]) this.draw();
      this.drawStatus();
      keys?.forEach((event) => this.pressAgain(event));
    });
  }

  decides(sheet) {
    return Boolean(this.feed.settling) && !sheet.isAside;
  }

  ownLabel(sheet) {
    return sheet.own.find(({ decision }) => decision === this.decides(sheet));
  }

  get draft() {
    const { sheet } = this;
    const blank = { words: [], evidence: [], correction: "", note: "", tags: [], decision: this.decides(sheet) };
    if (!this.drafts.has(sheet.key)) this.drafts.set(sheet.key, structuredClone(this.ownLabel(sheet) ?? blank));
    return this.drafts.get(sheet.key);
  }

  readFields() {
    const value = (id) => this.find(`#${id}`).value.trim();
    const tags = [...new Set(value("tags").split(",").map((tag) => tag.trim().slice(0, 100)).filter(Boolean))];
    return Object.assign(this.draft, { correction: value("correction"), note: value("note"), tags: tags.slice(0, MOST_PARTS) });
  }

  edit(id) {
    const field = this.find(`#${id}`);
    const canStartFromText = this.sheet.kind !== "message" && !this.sheet.isMasked;
    if (id === "correction" && !field.value && canStartFromText) field.value = this.sheet.text.slice(0, field.maxLength);
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }

  /** Opens another item ahead of the one on screen. */
  async openAside(address, prepare = () => {}) {
    const keys = (this.typedAhead = []);
    const unsent = [...this.outbox.waiting];
    try {
      const sheet = await call("open", { run: this.sheet.run, address });
      const pending = unsent.findLast(({ label }) => label.key === sheet.key)?.label;
      if (pending) sheet.own = pending.verdict === "withdrawn" ? [] : [pending];
      this.readFields();
      this.drafts.delete(sheet.key);
      this.feed.sheets.unshift({ ...sheet, isAside: true });
      this.draw(prepare);
    } catch (error) {
      keys.length = 0; // they were meant for an item that did not come
      this.feed.error = error.message;
      this.drawStatus();
    }
    this.typedAhead = null;
    keys.forEach((event) => this.pressAgain(event));
  }

  pressAgain(event) {
    const field = this.find("input:focus, textarea:focus");
    if (this.typedAhead) this.typedAhead.push(event);
    else if (!field) this.act(keyOf(event));
    else if (event.key === "Enter") this.find(".desk").focus();
    else if ([...event.key].length === 1) field.value += event.key;
  }

  recordOmission({ message, start, end }) {
    const from = this.draft;
    this.openAside(`message:${message}`, (draft) => {
      from.evidence.pop();
      draft.words.push([start, end]);
    });
  }

  // Selecting words

  selection() {
    return selectedIn([...this.root.querySelectorAll(".subject, [data-message]")], this.root.getRootNode());
  }

  takeSelection() {
    const found = this.sheet ? this.selection() : [];
    if (!found.length) return;
    const { draft, sheet } = this;
    for (const { node, start, end } of found) {
      const { message } = node.dataset;
      if (message === undefined || sheet.address === `message:${message}`) draft.words.push([start, end]);
      else draft.evidence.push({ message, start, end });
    }
    Object.assign(draft, { words: draft.words.slice(-MOST_PARTS), evidence: draft.evidence.slice(-MOST_PARTS) });
    getSelection().removeAllRanges();
    this.drawSelections();
  }

  unselect(mark) {
    const { draft } = this;
    const start = Number(mark.dataset.start);
    const { message } = mark.parentNode.dataset;
    if (message === undefined) draft.words = draft.words.filter(([first]) => first !== start);
    else draft.evidence = draft.evidence.filter((span) => span.message !== message || span.start !== start);
    this.drawSelections();
  }

  toggleDialogue() {
    this.withDialogue = !this.withDialogue;
    this.drawSelections();
    this.scrollToEvidence();
  }

  // Drawing

  draw(prepare) {
    const sheet = (this.sheet = this.feed.sheets[0]);
    this.find(".panes").hidden = !sheet;
    this.find(".rest").hidden = Boolean(sheet);
    this.drawLast();
    this.drawStatus();
    if (!sheet) return this.drawEmpty();
    const { draft } = this;
    prepare?.(draft);
    this.find("#correction").value = draft.correction;
    this.find("#note").value = draft.note;
    this.find("#tags").value = draft.tags.join(", ");
    this.find("#tags").placeholder = [...this.tags].slice(0, 6).join(", ");
    this.find("#known").replaceChildren(...[...this.tags].map((tag) => new Option(tag)));
    this.find(".question").textContent = (draft.decision ? "Decide for the team. " : "") + sheet.look.question;
    drawChoices(this.find(".choices"), sheet, draft);
    this.drawSelections();
    this.scrollToEvidence();
  }

  drawSelections() {
    drawItem(this.find(".item"), this.sheet, this.draft, Boolean(this.feed.project));
    drawEvidence(this.find(".evidence"), this.sheet, this.draft, this.withDialogue);
    this.drawKeys("Select words to mark them as wrong, or as evidence. Click a mark to remove it.");
  }

  scrollToEvidence() {
    const pane = this.find(".evidence");
    pane.scrollTop = this.withDialogue || this.sheet.kind === "message" ? (this.find(".cited")?.offsetTop ?? 0) - pane.clientHeight / 3 : 0;
  }

  drawKeys(hint = "") {
    const buttons = this.actions().filter(({ words }) => words).map(({ key, words }) => keyed(key, words));
    this.find("footer").replaceChildren(...buttons, element("span", "quiet small aside", hint));
  }

  drawEmpty() {
    const { loading, skipped, next, finish } = this.feed;
    const link = Object.assign(element("a", "", "See the agreement →"), { href: next });
    const words = skipped.size ? `Only the ${skipped.size} that you skipped are left.` : "There is nothing left for you here.";
    const parts = loading || finish ? [element("p", "quiet", loading ? "Loading…" : "")] : [element("p", "answer", words), link];
    this.find(".rest").replaceChildren(...parts);
    this.drawKeys();
  }

  drawStatus() {
    const { given, left, finish, settling } = this.feed;
    const count = (number) => number.toLocaleString("en");
    this.find(".count").textContent = finish ? "" : `${count(given)} ${settling ? "settled" : "labelled"}, ${count(left)} to go`;
    this.find("header .bar").hidden = Boolean(finish);
    this.find("header .bar span").style.width = `${(100 * given) / (given + left || 1)}%`;
    const error = this.outbox.error || this.feed.error;
    const waiting = this.outbox.waiting.length;
    this.find(".saving").textContent = error || (waiting ? `Saving ${waiting}…` : finish ? "Esc closes" : "All saved");
    this.find(".saving").classList.toggle("trouble", Boolean(error));
  }

  reveal({ revealed }) {
    for (const sheet of this.history) sheet.revealed = revealed[sheet.key] ?? sheet.revealed;
    this.drawLast();
  }

  /** Shows the previous item, with everyone's verdict on it. */
  drawLast() {
    const sheet = this.history.at(-1);
    const revealed = Object.entries(sheet?.revealed ?? {}).map(([name, html]) => Object.assign(element("span", name), { innerHTML: html }));
    this.find(".last").replaceChildren(...(sheet ? [element("span", "quiet", `Before: ${sheet.text}`), ...revealed] : []));
  }
}
