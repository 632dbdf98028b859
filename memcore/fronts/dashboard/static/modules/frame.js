// The desk's frame: its fields, progress, keys, and the line for the previous item.
import { keyed } from "./sheet.js";
import { element } from "./text.js";

export const MOST_PARTS = 50;
const FRAME = `
<div class="desk" tabindex="-1">
  <header><b class="count"></b><span class="bar added"><span></span></span><span class="saving quiet" role="status"></span></header>
  <div class="panes">
    <section class="card">
      <div class="item" tabindex="0" role="group" aria-label="The item"></div>
      <div class="fields">
        <label for="correction"><kbd>E</kbd> Should be</label><textarea id="correction" rows="1" maxlength="5000"></textarea>
        <label for="note"><kbd>N</kbd> Note</label><textarea id="note" rows="1" maxlength="5000"></textarea>
        <label for="tags"><kbd>T</kbd> Tags</label><input id="tags" list="known" maxlength="500" autocomplete="off">
      </div>
      <datalist id="known"></datalist>
      <p class="question quiet"></p>
      <div class="choices"></div>
    </section>
    <section class="card evidence" tabindex="0" aria-label="The dialogue"></section>
  </div>
  <div class="rest" hidden></div>
  <div class="last"></div>
  <footer></footer>
  <span class="spoken" aria-live="polite"></span>
</div>`;

export class Frame {
  constructor(root) {
    this.root = root;
    root.innerHTML = FRAME;
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  focus() {
    this.find(".desk").focus({ preventScroll: true });
  }

  readFields() {
    const value = (id) => this.find(`#${id}`).value.trim();
    const tags = [...new Set(value("tags").split(",").map((tag) => tag.trim().slice(0, 100)).filter(Boolean))];
    return { correction: value("correction"), note: value("note"), tags: tags.slice(0, MOST_PARTS) };
  }

  drawFields(sheet, draft, tags) {
    this.find("#correction").value = draft.correction;
    this.find("#note").value = draft.note;
    this.find("#tags").value = draft.tags.join(", ");
    this.find("#tags").placeholder = [...tags].slice(0, 6).join(", ");
    this.find("#known").replaceChildren(...[...tags].map((tag) => new Option(tag)));
    this.find(".question").textContent = (draft.decision ? "Decide for the team. " : "") + sheet.look.question;
  }

  edit(id, sheet) {
    const field = this.find(`#${id}`);
    const canStartFromText = sheet.kind !== "message" && !sheet.isMasked;
    if (id === "correction" && !field.value && canStartFromText) field.value = sheet.text.slice(0, field.maxLength);
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }

  scrollToEvidence(isAmongOthers) {
    const pane = this.find(".evidence");
    pane.scrollTop = isAmongOthers ? (this.find(".cited")?.offsetTop ?? 0) - pane.clientHeight / 3 : 0;
  }

  drawKeys(actions, hint = "") {
    const buttons = actions.filter(({ words }) => words).map(({ key, words }) => keyed(key, words));
    this.find("footer").replaceChildren(...buttons, element("span", "quiet small aside", hint));
  }

  drawEmpty({ loading, skipped, next, finish, settling }) {
    const link = Object.assign(element("a", "", "See the agreement →"), { href: next });
    const left = `${skipped.size} that you ${settling ? "left open" : "skipped"} ${skipped.size === 1 ? "is" : "are"}`;
    const words = skipped.size ? `Only the ${left} still to do.` : settling ? "No disagreement is left to settle." : "There is nothing left for you here.";
    const parts = loading || finish ? [element("p", "quiet", loading ? "Loading…" : "")] : [element("p", "answer", words), link];
    this.find(".rest").replaceChildren(...parts);
  }

  drawStatus(feed, outbox) {
    const { given, left, finish, settling } = feed;
    const count = (number) => number.toLocaleString("en");
    this.find(".count").textContent = finish || !feed.fetchedAt ? "" : `${count(given)} ${settling ? "settled" : "labelled"}, ${count(left)} to go`;
    this.find("header .bar").hidden = Boolean(finish);
    this.find("header .bar span").style.width = `${(100 * given) / (given + left || 1)}%`;
    const error = outbox.error || feed.error;
    const waiting = outbox.waiting.length;
    this.find(".saving").textContent = error || (waiting ? `Saving ${waiting}…` : finish ? "Esc closes" : "All saved");
    this.find(".saving").classList.toggle("trouble", Boolean(error));
  }

  /** Shows the previous item, with everyone's verdict on it. */
  drawLast(sheet) {
    const revealed = Object.entries(sheet?.revealed ?? {}).map(([name, html]) => Object.assign(element("span", name), { innerHTML: html }));
    this.find(".last").replaceChildren(...(sheet ? [element("span", "quiet", `Before: ${sheet.text}`), ...revealed] : []));
  }
}
