// Feeds supply the desk with sheets: items with their evidence. `sheets[0]` is on screen, and only the desk removes it.
import { call } from "./api.js";

const BATCH_SIZE = 30;
const REFRESH_MILLISECONDS = 3000;

/** A queue, or the disagreements. Items are fetched well ahead, so that a key never waits for the server. */
export class QueueFeed {
  sheets = [];
  skipped = new Set();
  given = 0;
  left = 0;
  loading = true;
  error = "";

  constructor({ run, project, queue, settling, next }) {
    Object.assign(this, { run, project, queue, settling, next });
  }

  async refill(outbox, changed) {
    const isFull = this.sheets.length > BATCH_SIZE / 2 && Date.now() - this.fetchedAt < REFRESH_MILLISECONDS;
    if (this.fetching || isFull) return;
    this.fetching = true;
    const { run, project, queue, settling, left, sheets } = this;
    const holding = sheets.map(({ key }) => key);
    const passed = [...this.skipped, ...outbox.waiting.map(({ label }) => label.key).filter((key) => !holding.includes(key))];
    try {
      const count = Math.max(1, BATCH_SIZE - sheets.length);
      const reply = await call("deal", { run, project, queue, settling, holding, passed, count });
      this.sheets = this.sheets.filter(({ key }, position) => !position || !reply.gone.includes(key));
      this.sheets.push(...reply.sheets.filter((sheet) => !this.sheets.some(({ key }) => key === sheet.key)));
      if (!this.fetchedAt) this.given = reply.given;
      this.left = Math.max(this.sheets.length, reply.waiting + this.left - left);
      this.loading = reply.sheets.length + holding.length > 0;
      this.fetchedAt = Date.now();
      this.error = "";
    } catch (error) {
      this.error = error.message;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    this.fetching = false;
    changed();
  }

  get wantsMore() {
    return !this.sheets.length && this.loading;
  }
}

/** One item, labelled in place. */
export class SingleItemFeed {
  sheets = [];
  skipped = new Set();
  loading = true;
  error = "";

  constructor({ run, address, settling }, finish) {
    Object.assign(this, { run, address, settling, finish });
  }

  async refill(outbox, changed) {
    if (!this.loading) return this.sheets.length || this.finish();
    try {
      this.sheets.push(await call("open", { run: this.run, address: this.address }));
    } catch (error) {
      this.error = error.message;
    }
    this.loading = false;
    changed();
  }
}
