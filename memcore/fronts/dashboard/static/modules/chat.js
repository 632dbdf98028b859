// The live chat. A message stays in the browser's storage until the server has it, and its id makes a resend harmless.
import { call } from "./api.js";
import { element } from "./text.js";

const RETRY_MILLISECONDS = 1000;
const MOST_CHARACTERS = 100_000; // far above the server's limit, which is reported as a refusal
const chats = new Map(); // by run; they outlive the page, so that leaving it loses nothing

export function chatOf(data) {
  if (!chats.has(data.run)) chats.set(data.run, new Chat(data));
  return chats.get(data.run);
}

class Chat {
  receipt = "";
  trouble = "";

  constructor({ run, speaker, frame, isNew }) {
    this.run = run;
    this.isNew = isNew;
    this.prefix = `memlens-chat ${run} `;
    const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    this.messages = names.sort().map((name) => JSON.parse(localStorage[name]));

    this.box = element("div");
    this.box.innerHTML = frame; // escaped by its template
    this.form = this.box.querySelector("form");
    this.log = this.box.querySelector(".log");
    this.form.speaker.value = speaker;
    this.form.onsubmit = (event) => this.onSubmit(event);
    this.form.onkeydown = (event) => this.onKey(event);
    // The player is as tall as the window allows, so it has to give way.
    const giveWay = () => document.body.style.setProperty("--chat-log", `${this.log.offsetHeight}px`);
    new ResizeObserver(giveWay).observe(this.log);
    addEventListener("pagehide", () => this.sendTheRest());
    this.flush();
  }

  attach(root, onStored) {
    Object.assign(this, { root, onStored });
    if (this.box.parentNode === root) return;
    root.replaceChildren(this.box);
    if (this.isNew) this.form.text.focus(); // there are no steps yet for Replay's keys to go through
    this.isNew = false;
  }

  detach(root) {
    if (root === this.root) this.onStored = null;
  }

  get waiting() {
    return this.messages.filter((message) => !message.refusal);
  }

  onKey(event) {
    event.stopPropagation(); // Streamlit's own keys would rerun the page
    if (event.target !== this.form.text || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    this.form.requestSubmit();
  }

  onSubmit(event) {
    event.preventDefault();
    const text = this.form.text.value.trim();
    if (!text) return;
    this.clock = Math.max(Date.now(), (this.clock ?? 0) + 1);
    const id = `${this.clock}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
    const message = { id, speaker: this.form.speaker.value, text };
    this.messages.push(message);
    this.keep(message);
    this.form.text.value = "";
    this.flush();
  }

  keep(message) {
    try {
      localStorage[this.prefix + message.id] = JSON.stringify(message);
    } catch {
      // Storage is full. The message is still sent.
    }
  }

  remove(message) {
    this.messages = this.messages.filter((other) => other !== message);
    localStorage.removeItem(this.prefix + message.id);
  }

  request(messages) {
    const cut = (message) => ({ ...message, text: message.text.slice(0, MOST_CHARACTERS).toWellFormed() });
    return { run: this.run, messages: messages.map(cut) };
  }

  async flush() {
    this.draw();
    const [message] = this.waiting;
    if (this.sending || !message) return;
    this.sending = true;
    try {
      const [outcome] = await call("chat", this.request([message]));
      this.settle(message, outcome);
    } catch (error) {
      this.trouble = `${error.message} Your messages are kept here, and will be sent again.`;
      this.draw();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
    this.sending = false;
    this.flush();
  }

  settle(message, { receipt, refusal }) {
    this.trouble = "";
    if (refusal) return this.keep(Object.assign(message, { refusal }));
    this.remove(message);
    this.receipt = receipt;
    if (!this.waiting.length) this.onStored?.();
  }

  /** For a tab that is closing. If this fails, the messages are sent when the chat is next opened. */
  sendTheRest() {
    if (this.waiting.length) navigator.sendBeacon("/api/review/chat", JSON.stringify(this.request(this.waiting)));
  }

  draw() {
    const receipt = element("p", "receipt");
    receipt.innerHTML = this.receipt; // escaped by its template
    const rows = this.messages.map((message) => (message.refusal ? this.refusedRow(message) : waitingRow(message)));
    if (this.trouble) rows.push(element("p", "", this.trouble));
    this.log.replaceChildren(...(this.receipt ? [receipt] : []), ...rows);
    this.log.scrollTop = this.log.scrollHeight;
  }

  refusedRow(message) {
    const [edit, discard] = [element("button", "", "Edit"), element("button", "", "Discard")];
    discard.onclick = () => {
      this.remove(message);
      this.draw();
      this.form.text.focus();
    };
    edit.onclick = () => {
      this.form.text.value = [this.form.text.value, message.text].filter(Boolean).join(" ");
      discard.click();
    };
    const row = element("p", "refused failed");
    row.append(element("span", "badge", "Refused"), quote(message), element("span", "", message.refusal), edit, discard);
    return row;
  }
}

function waitingRow(message) {
  const row = element("p", "pending");
  row.append(element("span", "quiet", "Waiting…"), quote(message));
  return row;
}

function quote({ text }) {
  return element("bdi", "said", text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
