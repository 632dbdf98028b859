// Marking words as wrong or as evidence, with the mouse or with a cursor that moves word by word.
import { MOST_PARTS } from "./frame.js";
import { selectedIn } from "./text.js";

const TEXTS = ".subject, [data-message]";
const HINT = "Select words, or press M, to mark them as wrong or as evidence. Click a mark to remove it.";
const CURSOR_HINT = "← → word · Shift extends · ↑ ↓ other text · Enter marks or unmarks · Esc ends";
const SIDEWAYS = { ArrowLeft: -1, ArrowRight: 1 };
const UP_OR_DOWN = { ArrowUp: -1, ArrowDown: 1 };

/** The start and end of each word, in code points. */
function wordsOf(text) {
  let end = 0;
  return [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)].flatMap(({ segment, isWordLike }) => {
    const start = end;
    end += [...segment].length;
    return isWordLike ? [[start, end]] : [];
  });
}

export class Marker {
  cursor = null; // `text` counts the desk's texts. `anchor` and `head` count that text's words.

  constructor(desk) {
    this.desk = desk;
  }

  get hint() {
    return this.cursor ? CURSOR_HINT : HINT;
  }

  get texts() {
    return [...this.desk.root.querySelectorAll(TEXTS)].filter((node) => /[\p{L}\p{N}]/u.test(node.textContent));
  }

  /** The words under the cursor. `message` is undefined in the item's own text. */
  get span() {
    if (!this.cursor) return null;
    const { message, words, anchor, head } = this.cursor;
    return { message, start: words[Math.min(anchor, head)][0], end: words[Math.max(anchor, head)][1] };
  }

  // The mouse

  selection() {
    return selectedIn([...this.desk.root.querySelectorAll(TEXTS)], this.desk.root.getRootNode());
  }

  takeSelection() {
    const found = this.desk.sheet ? this.selection() : [];
    if (!found.length) return;
    for (const { node, start, end } of found) this.add({ message: node.dataset.message, start, end });
    getSelection().removeAllRanges();
    this.desk.drawTexts();
  }

  onClick(target) {
    if (!target.matches("mark.chosen") || this.selection().length) return;
    const start = Number(target.dataset.start);
    this.remove({ message: target.parentNode.dataset.message, start, end: start + 1 });
    this.desk.drawTexts();
  }

  // The keyboard

  toggle() {
    if (this.cursor) this.finish();
    else this.enter(0);
    this.show();
  }

  /** Words that were picked out but not yet marked are marked now, and not lost. */
  finish() {
    if (this.cursor && this.cursor.anchor !== this.cursor.head) this.add(this.span);
    this.cursor = null;
  }

  /** Says whether the key was one of the cursor's. */
  onKey({ key, shiftKey }) {
    const { cursor } = this;
    if (!cursor) return false;
    if (key in SIDEWAYS) {
      cursor.head = Math.max(0, Math.min(cursor.words.length - 1, cursor.head + SIDEWAYS[key]));
      if (!shiftKey) cursor.anchor = cursor.head;
    } else if (key in UP_OR_DOWN) {
      this.enter(cursor.text + UP_OR_DOWN[key]);
    } else if (key === "Enter" || key === " ") {
      if (!this.remove(this.span) || cursor.anchor !== cursor.head) this.add(this.span);
      cursor.anchor = cursor.head;
    } else if (key === "Escape") {
      this.cursor = null;
    } else return false;
    this.show();
    return true;
  }

  enter(text) {
    const node = this.texts[text];
    const words = node ? wordsOf(node.textContent) : [];
    if (words.length) this.cursor = { text, message: node.dataset.message, words, anchor: 0, head: 0 };
  }

  show() {
    const { frame } = this.desk;
    this.desk.drawTexts();
    frame.find("mark.cursor")?.scrollIntoView({ block: "nearest" });
    frame.find(".spoken").textContent = [...frame.root.querySelectorAll("mark.cursor")].map((mark) => mark.textContent).join("");
  }

  // The draft's marks

  isOwnText(message) {
    return message === undefined || this.desk.sheet.address === `message:${message}`;
  }

  add({ message, start, end }) {
    const { draft } = this.desk;
    if (this.isOwnText(message)) draft.words = [...draft.words, [start, end]].slice(-MOST_PARTS);
    else draft.evidence = [...draft.evidence, { message, start, end }].slice(-MOST_PARTS);
  }

  /** Removes the marks that touch these words, and says whether there were any. */
  remove({ message, start, end }) {
    const { draft } = this.desk;
    const count = () => draft.words.length + draft.evidence.length;
    const before = count();
    const isApart = (first, last) => last <= start || end <= first;
    if (this.isOwnText(message)) draft.words = draft.words.filter((words) => isApart(...words));
    else draft.evidence = draft.evidence.filter((span) => span.message !== message || isApart(span.start, span.end));
    return count() < before;
  }
}
