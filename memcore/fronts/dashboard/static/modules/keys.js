// The desk's keyboard. Keys that are pressed while an item is being fetched wait for it.
const WAIT_MILLISECONDS = 5000;

/** Digits are matched by physical key, since some keyboards need Shift for them. */
function keyOf(event) {
  return event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase();
}

export class Keys {
  held = null;

  constructor(desk) {
    this.desk = desk;
  }

  onKey(event) {
    const [target] = event.composedPath();
    if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing || event.key === "Tab") return;
    if (target.matches("input, textarea, select")) {
      const leaves = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!leaves || !this.desk.root.contains(target)) return;
      this.desk.frame.focus();
    } else if (this.held) {
      if (!event.repeat) this.held.push(event);
    } else if (!this.press(event)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  press(event) {
    return this.desk.marker.onKey(event) || this.desk.act(keyOf(event), event.repeat);
  }

  hold() {
    this.held ??= [];
  }

  /** Drops the waiting keys, when the item that they were meant for did not come. */
  drop() {
    this.held = null;
  }

  release({ onlyRecent = false } = {}) {
    const events = this.held?.filter(({ timeStamp }) => !onlyRecent || performance.now() - timeStamp < WAIT_MILLISECONDS);
    this.held = null;
    events?.forEach((event) => this.pressAgain(event));
  }

  pressAgain(event) {
    const field = this.desk.frame.find("input:focus, textarea:focus");
    if (this.held) this.held.push(event);
    else if (!field) this.press(event);
    else if (event.key === "Enter") this.desk.frame.focus();
    else if ([...event.key].length === 1) field.value += event.key;
  }
}
