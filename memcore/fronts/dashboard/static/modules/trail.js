// What a reviewer can undo, and what they have skipped. The browser keeps both, for each reviewer and queue.
const MOST_KEPT = 100;

export class Trail {
  /** A feed with no `name` is not remembered. */
  constructor(feed, author) {
    this.name = feed.name && `memlens.trail ${feed.name} ${author.toLowerCase()}`;
    const kept = JSON.parse((this.name && localStorage[this.name]) ?? "{}");
    /** A step has its `sheet` only until the desk is left, so that no dialogue stays in the browser. */
    this.steps = kept.steps ?? [];
    this.skipped = feed.skipped = new Set(kept.skipped);
  }

  /** `before` is the reviewer's label that this one replaces. */
  add(sheet, { verdict, decision }, before) {
    const { run, address, key, isAside } = sheet;
    this.steps.push({ run, address, key, isAside, verdict, decision, before, sheet });
  }

  get lastSheet() {
    return this.steps.at(-1)?.sheet;
  }

  save() {
    if (!this.name) return;
    const steps = this.steps.slice(-MOST_KEPT).map(({ sheet, ...step }) => step);
    try {
      localStorage[this.name] = JSON.stringify({ steps, skipped: [...this.skipped] });
    } catch {
      // Storage is full. Undo and skips still work until the desk is left.
    }
  }
}
