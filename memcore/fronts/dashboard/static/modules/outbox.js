// Labels on their way to the server. Each stays in the browser's storage until the server says that it is on disk.
import { call } from "./api.js";

const BATCH = 100;
const RETRY_MILLISECONDS = 1000;

/** Fires "change" when labels come or go, and "saved" with the server's reply. */
export class Outbox extends EventTarget {
  error = "";

  /** `pool` is `{ run }` or `{ project }`. */
  constructor(pool, author) {
    super();
    this.pool = pool;
    this.author = author;
    this.prefix = `memlens ${JSON.stringify([pool.run ?? pool, author])} `;
    const isOwn = (name) => name.toLowerCase().startsWith(this.prefix.toLowerCase()); // "Ana" may come back as "ana"
    const clockOf = (name) => Number(name.split(" ").at(-2));
    const names = Object.keys(localStorage).filter(isOwn);
    this.waiting = names.sort((one, other) => clockOf(one) - clockOf(other)).map((name) => ({ name, label: JSON.parse(localStorage[name]) }));
    this.flush();
  }

  add(sheet, opinion) {
    const id = [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("-");
    this.clock = Math.max(Date.now(), (this.clock ?? 0) + 1);
    const label = { ...opinion, id: `l-${id}`, run: sheet.run, address: sheet.address, key: sheet.key };
    const name = `${this.prefix}${this.clock} ${id}`;
    this.waiting.push({ name, label });
    try {
      localStorage[name] = JSON.stringify(label);
    } catch {
      // Storage is full. The label is still sent, and would be lost only if the tab closed first.
    }
    this.flush();
  }

  async flush() {
    this.dispatchEvent(new Event("change"));
    if (this.sending || !this.waiting.length) return;
    this.sending = true;
    const batch = this.waiting.slice(0, BATCH);
    try {
      const reply = await call("save", { ...this.pool, author: this.author, labels: batch.map(({ label }) => label) });
      for (const { name } of this.waiting.splice(0, batch.length)) localStorage.removeItem(name);
      this.error = Object.values(reply.refused).map((reason) => `A label was refused: ${reason}.`).join(" ");
      this.dispatchEvent(new CustomEvent("saved", { detail: reply }));
    } catch (error) {
      this.error = `${error.message} Your labels are kept here, and will be sent again.`;
      this.dispatchEvent(new Event("change"));
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
    this.sending = false;
    this.flush();
  }
}
