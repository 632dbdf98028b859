// Feeds supply the desk with sheets: items with their evidence. `sheets[0]` is on screen, and only the desk removes it.
import { call } from "./api.js";

const BATCH_SIZE = 30;
const REFRESH_MILLISECONDS = 3000;

class Feed {
  sheets = [];
  skipped = new Set();
  given = 0;
  left = 0;
  loading = true;
  error = "";

  /** `given` is 1 if the item on screen is done, and 0 if it was passed over. */
  shift(given) {
    this.count(this.sheets.shift(), given, -1);
  }

  putBack(sheet, given) {
    const others = this.sheets.filter(({ key }) => key !== sheet.key);
    this.count(sheet, -given, others.length + 1 - this.sheets.length);
    this.sheets = [sheet, ...others];
    this.skipped.delete(sheet.key);
  }

  count(sheet, given, left) {
    if (sheet.isAside) return;
    this.given = Math.max(0, this.given + given);
    this.left += left;
  }
}

/** A queue, or the disagreements. Items are fetched well ahead, so that a key never waits for the server. */
export class QueueFeed extends Feed {
  constructor({ run, project, queue, settling, next }) {
    super();
    Object.assign(this, { run, project, queue, settling, next, name: JSON.stringify([run, project, queue, settling]) });
  }

  /** The items at hand are dealt again, after the skipped ones. */
  unskip() {
    this.skipped.clear();
    this.sheets = [];
    this.loading = true;
    this.isOutdated = this.fetching;
  }

  async refill(outbox, changed) {
    const isFull = this.sheets.length > BATCH_SIZE / 2 && Date.now() - this.fetchedAt < REFRESH_MILLISECONDS;
    if (this.fetching || isFull) return;
    this.fetching = true;
    const { run, project, queue, settling, left, sheets } = this;
    const holding = sheets.map(({ key }) => key);
    const skipped = [...this.skipped];
    const passed = [...skipped, ...outbox.waiting.map(({ label }) => label.key).filter((key) => !holding.includes(key))];
    try {
      const count = Math.max(1, BATCH_SIZE - sheets.length);
      const reply = await call("deal", { run, project, queue, settling, holding, passed, count });
      if (this.isOutdated) return;
      const gone = new Set(reply.gone);
      this.sheets = this.sheets.filter(({ key }, position) => !position || !(gone.has(key) && holding.includes(key)));
      for (const key of skipped) if (gone.has(key)) this.skipped.delete(key);
      this.sheets.push(...reply.sheets.filter((sheet) => !this.sheets.some(({ key }) => key === sheet.key)));
      if (!this.fetchedAt) this.given = reply.given;
      this.left = Math.max(this.sheets.length, reply.waiting + this.left - left);
      this.loading = reply.sheets.length + holding.length > 0;
      this.fetchedAt = Date.now();
      this.error = "";
    } catch (error) {
      this.error = error.message;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    } finally {
      this.fetching = this.isOutdated = false;
      changed();
    }
  }

  get wantsMore() {
    return !this.sheets.length && this.loading;
  }
}

/** One item, labelled in place. */
export class SingleItemFeed extends Feed {
  constructor({ run, address, settling }, finish) {
    super();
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
