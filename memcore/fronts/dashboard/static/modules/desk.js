// The labelling desk: one item at a time, and one key for each thing to do.
import { call } from "./api.js";
import { Frame } from "./frame.js";
import { Keys } from "./keys.js";
import { Marker } from "./marking.js";
import { drawChoices, drawEvidence, drawItem } from "./sheet.js";
import { Trail } from "./trail.js";
import { reviewOf } from "./verdicts.js";

const FIELDS = { e: "correction", n: "note", t: "tags" };

/** Unsure, in place of a decision, settles nothing. */
function leavesOpen({ verdict, decision }) {
  return decision && verdict === "unsure";
}

export class Desk {
  drafts = new Map(); // by the item's key, so that they outlast a skip
  keys = new Keys(this);
  marker = new Marker(this);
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

  constructor(root, feed, { outbox, tags, reviewer }) {
    Object.assign(this, { root, feed, outbox, tags: new Set(tags), frame: new Frame(root), trail: new Trail(feed, reviewer) });
    const { signal } = this.closing;
    // Before Streamlit's and the player's own keys.
    window.addEventListener("keydown", (event) => this.keys.onKey(event), { signal, capture: true });
    root.addEventListener("click", (event) => this.onClick(event), { signal });
    root.addEventListener("mouseup", () => setTimeout(() => this.marker.takeSelection()), { signal });
    root.addEventListener("keyup", ({ key }) => key === "Shift" && this.marker.takeSelection(), { signal });
    outbox.addEventListener("change", () => this.drawStatus(), { signal });
    outbox.addEventListener("saved", ({ detail }) => this.reveal(detail), { signal });
    this.frame.focus();
    this.advance();
  }

  close() {
    this.closing.abort();
  }

  onClick({ target }) {
    const key = target.closest("[data-key]")?.dataset.key;
    this.marker.onClick(target);
    if (!key) return;
    this.frame.focus();
    this.act(key);
  }

  /** Says whether the key is one of the desk's. A held key acts once, since nobody reads that fast. */
  act(key, isRepeat) {
    const choice = this.sheet?.choices.find((each) => each.key === key);
    const action = choice ? () => this.give(choice) : this.actions().find((each) => each.key === key)?.run;
    if (!action || isRepeat || this.keys.held) return Boolean(action);
    if (key !== "m" && this.marker.cursor) this.marker.toggle();
    action();
    return true;
  }

  actions() {
    const { sheet, feed } = this;
    const canUndo = this.trail.lastSheet || (this.trail.steps.length && feed.fetchedAt);
    const skipped = !feed.finish && feed.skipped.size;
    return [
      canUndo && { key: "z", words: "Undo", run: () => this.undo() },
      sheet && { key: "s", words: sheet.isAside || feed.finish ? "Cancel" : "Skip", run: () => this.skip() },
      skipped && { key: "b", words: `Back to ${skipped} ${feed.settling ? "left open" : "skipped"}`, run: () => this.unskip() },
      sheet && { key: "d", words: "Dialogue", run: () => this.toggleDialogue() },
      sheet && { key: "m", words: this.marker.cursor ? "Stop marking" : "Mark words", run: () => this.marker.toggle() },
      sheet && this.draft.evidence.length && { key: "o", words: "Memory left these out", run: () => this.recordOmission() },
      sheet?.hasGold && { key: "g", words: "The gold is wrong", run: () => this.openAside(`gold:${sheet.ref}`) },
      ...Object.entries(sheet ? FIELDS : {}).map(([key, id]) => ({ key, run: () => this.frame.edit(id, sheet) })),
    ].filter(Boolean);
  }

  // Labelling

  give({ verdict, fault }) {
    const { sheet } = this;
    const opinion = structuredClone({ ...this.readFields(), verdict, fault });
    if (opinion.correction === sheet.text) opinion.correction = "";
    opinion.tags.forEach((tag) => this.tags.add(tag));
    this.trail.add(sheet, opinion, this.ownLabel(sheet));
    this.outbox.add(sheet, opinion);
    if (leavesOpen(opinion)) this.skip();
    else this.leave(1);
  }

  /** Nothing is deleted: it records the label that stood before, or else a withdrawal. */
  undo() {
    const step = this.trail.steps.at(-1);
    if (!step.sheet) return this.recall(step);
    const { sheet, before, decision } = this.trail.steps.pop();
    if (this.sheet) this.readFields();
    this.outbox.add(sheet, before ?? { verdict: "withdrawn", decision });
    this.feed.putBack(sheet, leavesOpen(step) ? 0 : 1);
    this.advance();
  }

  /** Undoes a label from an earlier visit, unless it has been changed since. */
  recall(step) {
    this.withSheet(step, (sheet) => {
      const given = this.ownLabel(Object.assign(sheet, { isAside: step.isAside }));
      if (sheet.key !== step.key || given?.verdict !== step.verdict) {
        this.trail.steps.pop();
        this.trail.save();
        this.drawKeys();
        throw new Error("Your last label here has changed since, so it was not undone.");
      }
      this.drafts.set(sheet.key, { ...given, verdict: undefined });
      step.sheet = { ...sheet, own: step.before ? [step.before] : [] };
      this.undo();
    });
  }

  skip() {
    this.readFields();
    if (!this.sheet.isAside) this.feed.skipped.add(this.sheet.key);
    this.leave(0);
  }

  unskip() {
    if (this.sheet) this.readFields();
    this.feed.unskip();
    this.advance();
  }

  leave(given) {
    this.feed.shift(given);
    this.advance();
  }

  advance() {
    this.trail.save();
    this.draw();
    // The reviewer has outrun the server. Their keys wait for the next items, unless those take too long.
    if (this.feed.wantsMore && !this.feed.error && this.trail.lastSheet) {
      this.hasOutrun = true;
      this.keys.hold();
    }
    this.feed.refill(this.outbox, () => {
      if (this.closing.signal.aborted) return;
      if (this.feed.wantsMore) {
        if (this.feed.error) this.keys.drop();
        return this.advance();
      }
      if (!this.sheet || this.sheet !== this.feed.sheets[0]) this.draw();
      this.drawStatus();
      if (!this.hasOutrun) return;
      this.hasOutrun = false;
      this.keys.release({ onlyRecent: true });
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
    return Object.assign(this.draft, this.frame.readFields());
  }

  /** Fetches an item for `use`, with any label of it that is still on its way to the server. */
  async withSheet({ run, address }, use) {
    this.keys.hold();
    const unsent = [...this.outbox.waiting];
    try {
      const sheet = await call("open", { run, address });
      const pending = unsent.findLast(({ label }) => label.key === sheet.key)?.label;
      if (pending) sheet.own = pending.verdict === "withdrawn" ? [] : [pending];
      use(sheet);
      this.keys.release();
    } catch (error) {
      this.keys.drop();
      this.feed.error = error.message;
      this.drawStatus();
    }
  }

  /** Opens another item ahead of the one on screen. */
  openAside(address, prepare) {
    this.withSheet({ run: this.sheet.run, address }, (sheet) => {
      this.readFields();
      this.drafts.delete(sheet.key);
      this.feed.sheets.unshift({ ...sheet, isAside: true });
      this.draw(prepare);
    });
  }

  recordOmission() {
    const from = this.draft;
    const { message, start, end } = from.evidence.at(-1);
    this.openAside(`message:${message}`, (draft) => {
      from.evidence.pop();
      draft.words.push([start, end]);
    });
  }

  // Drawing

  toggleDialogue() {
    this.withDialogue = !this.withDialogue;
    this.drawTexts();
    this.scrollToEvidence();
  }

  draw(prepare) {
    const { frame } = this;
    const sheet = (this.sheet = this.feed.sheets[0]);
    frame.find(".panes").hidden = !sheet;
    frame.find(".rest").hidden = Boolean(sheet);
    frame.drawLast(this.trail.lastSheet);
    this.drawStatus();
    if (!sheet) {
      frame.drawEmpty(this.feed);
      return this.drawKeys();
    }
    prepare?.(this.draft);
    frame.drawFields(sheet, this.draft, this.tags);
    drawChoices(frame.find(".choices"), sheet, this.draft);
    this.drawTexts();
    this.scrollToEvidence();
  }

  drawTexts() {
    const marks = { ...this.draft, cursor: this.marker.span };
    drawItem(this.frame.find(".item"), this.sheet, marks, Boolean(this.feed.project));
    drawEvidence(this.frame.find(".evidence"), this.sheet, marks, this.withDialogue);
    this.drawKeys();
  }

  scrollToEvidence() {
    this.frame.scrollToEvidence(this.withDialogue || this.sheet.kind === "message");
  }

  drawKeys() {
    this.frame.drawKeys(this.actions(), this.sheet ? this.marker.hint : "");
  }

  drawStatus() {
    this.frame.drawStatus(this.feed, this.outbox);
  }

  reveal({ revealed }) {
    for (const { sheet } of this.trail.steps) if (sheet) sheet.revealed = revealed[sheet.key] ?? sheet.revealed;
    this.frame.drawLast(this.trail.lastSheet);
  }
}
