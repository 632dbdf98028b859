// The corner of every page: a run's bookmarks, and the note of the one that is being presented.

/** The storage key for the tour's current stop, so that a presenter can follow a link and then continue. */
const STOP = "memlens.stop";

export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  root.corner?.closing.abort(); // this is called again for new data, with no clean-up between
  root.corner = new Corner(root, data);
  return () => {
    root.corner.closing.abort();
    makeRoom(0);
  };
}

class Corner {
  constructor(root, { frame, run, mark }) {
    if (!root.firstChild) root.innerHTML = frame;
    if (mark) sessionStorage.setItem(STOP, mark);
    Object.assign(this, { root, run, mark: sessionStorage.getItem(STOP), marks: [], closing: new AbortController() });
    root.onclick = (event) => this.onClick(event);
    this.find("form").onsubmit = (event) => this.add(event);
    document.addEventListener("keydown", (event) => this.onKey(event), { signal: this.closing.signal });
    this.send({ action: "list" });
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  async send(request) {
    const { call } = await load("api");
    try {
      Object.assign(this, await call("bookmarks", { run: this.run, mark: this.mark, ...request }));
      this.find("[role=status]").textContent = "";
    } catch (error) {
      this.find("[role=status]").textContent = error.message;
    }
    if (!this.closing.signal.aborted) this.draw();
  }

  async add(event) {
    event.preventDefault();
    await this.send({ action: "add", address: here(), note: this.find("input").value });
    this.find("input").value = "";
  }

  onClick(event) {
    const { action, mark } = event.target.closest("[data-action]")?.dataset ?? {};
    if (mark) return this.send({ action, mark });
    if (action === "end") return this.endTour();
    if (event.target.closest("a")) this.find("details").open = false;
    followLink(event);
  }

  endTour() {
    sessionStorage.removeItem(STOP);
    this.mark = null;
    if (new URLSearchParams(location.search).has("mark")) visit(here());
    else this.send({ action: "list" });
  }

  /** These are the keys that a presenter's remote sends. */
  onKey(event) {
    const link = { PageDown: ".next", PageUp: ".previous" }[event.key];
    if (!link || this.find(".stop").hidden || this.find(link).hidden) return;
    event.preventDefault();
    this.find(link).click();
  }

  draw() {
    const at = this.marks.findIndex(({ id }) => id === this.mark);
    this.root.classList.toggle("read-only", this.readOnly);
    this.find(".stop").hidden = at < 0;
    this.find(".tray").hidden = at >= 0 || (this.readOnly && !this.marks.length);
    this.point(".start", this.marks[0]);
    this.find("ol").replaceChildren(...this.marks.map((mark) => this.row(mark)));
    if (at < 0) return makeRoom(0);
    this.find(".stop .note").textContent = this.marks[at].note;
    this.find(".stop .place").textContent = `${at + 1} of ${this.marks.length}`;
    this.point(".previous", this.marks[at - 1]);
    this.point(".next", this.marks[at + 1]);
    makeRoom(this.find(".stop").offsetHeight);
  }

  point(selector, mark) {
    this.find(selector).hidden = !mark;
    if (mark) this.find(selector).setAttribute("href", withMark(mark.address, mark.id));
  }

  row(mark) {
    const row = this.find("template").content.cloneNode(true);
    row.querySelector("a").textContent = mark.note || "No note";
    row.querySelector("a").setAttribute("href", withMark(mark.address, mark.id));
    for (const button of row.querySelectorAll("button")) button.dataset.mark = mark.id;
    return row;
  }
}

/** The page ends above the tour's bar, which would otherwise hide what its note describes. */
function makeRoom(pixels) {
  document.documentElement.style.setProperty("--tour-bar", `${pixels}px`);
}

function here() {
  return withMark(`.${location.pathname}${location.search}`, null);
}

function withMark(address, mark) {
  const url = new URL(address, location.origin);
  if (mark) url.searchParams.set("mark", mark);
  else url.searchParams.delete("mark");
  return `.${url.pathname}${url.search}`;
}
