// The demos' tours, the bookmarks of a run or project, and the note of the one that is being presented.

/** The storage key for the tour's current stop, so that a presenter can follow a link and then continue. */
const STOP = "memlens.stop";
const HOW_TO_PRESENT = "Open one to present them in order, as a tour.";
const NONE_YET = "There are none here yet. A bookmark keeps a view and a note, for a tour of your own.";
const NO_SUBJECT = "Open a run or a project to see its bookmarks.";

export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  root.bookmarks?.closing.abort(); // this is called again for new data, with no clean-up between
  root.bookmarks = new Bookmarks(root, data);
  return () => {
    root.bookmarks.closing.abort();
    makeRoom(0);
  };
}

class Bookmarks {
  constructor(root, { frame, mark }) {
    if (!root.firstChild) root.innerHTML = frame;
    if (mark) sessionStorage.setItem(STOP, mark);
    Object.assign(this, { root, mark: sessionStorage.getItem(STOP), marks: [], closing: new AbortController() });
    const { signal } = this.closing;
    root.onclick = (event) => this.onClick(event);
    this.find("form").onsubmit = (event) => this.add(event);
    this.find(".marks").ontoggle = ({ target }) => target.open && this.send({ action: "list" });
    document.addEventListener("keydown", (event) => this.onKey(event), { signal });
    document.addEventListener("click", (event) => event.composedPath().includes(root) || this.closeMenu(), { signal });
    if (this.mark) this.send({ action: "list" });
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  /** Gives nothing if it fails, and then the open menu says why. */
  async call(route, request) {
    const { call } = await load("api");
    const status = this.find("[open] [role=status]") ?? {};
    status.textContent = "";
    return call(route, request).catch((error) => void (status.textContent = error.message));
  }

  async send(request) {
    const result = await this.call("bookmarks", { ...subject(), mark: this.mark, ...request });
    Object.assign(this, result);
    if (!this.closing.signal.aborted) this.draw();
    return result;
  }

  async add(event) {
    event.preventDefault();
    if (await this.send({ action: "add", address: here(), note: this.find("input").value })) this.find("input").value = "";
  }

  onClick(event) {
    const { action, mark, tour } = event.target.closest("[data-action], [data-tour]")?.dataset ?? {};
    if (tour) return this.startTour(tour);
    if (mark) return this.send({ action, mark });
    if (event.target.closest("a")) this.closeMenu();
    followLink(event);
    if (action === "end") this.endTour();
  }

  async startTour(name) {
    const first = await this.call("tour", { name });
    if (!first) return;
    this.closeMenu();
    visit(withMark(first.address, first.id));
  }

  endTour() {
    sessionStorage.removeItem(STOP);
    this.mark = null;
    this.draw();
    if (new URLSearchParams(location.search).has("mark")) visit(here());
  }

  closeMenu() {
    const menu = this.find("details[open]");
    if (menu?.matches(":focus-within")) menu.querySelector("summary").focus();
    if (menu) menu.open = false;
  }

  /** Page Down and Page Up are the keys that a presenter's remote sends. */
  onKey(event) {
    if (event.key === "Escape") return this.closeMenu();
    const control = { PageDown: ":is(.next, .finish)", PageUp: ".previous" }[event.key];
    const shown = control && this.find(`.stop:not([hidden]) ${control}:not([hidden])`);
    if (!shown) return;
    event.preventDefault();
    shown.click();
  }

  draw() {
    const at = this.marks.findIndex(({ id }) => id === this.mark);
    const { run, project } = subject();
    const isKept = run || project || at >= 0;
    this.root.classList.toggle("read-only", this.readOnly);
    this.find("ol").replaceChildren(...this.marks.map((mark) => this.row(mark)));
    this.find("form").hidden = !isKept;
    this.find(".advice").textContent = isKept ? (this.marks.length ? HOW_TO_PRESENT : NONE_YET) : NO_SUBJECT;
    this.find(".stop").hidden = at < 0;
    if (at < 0) return makeRoom(0);
    this.find(".stop .note").textContent = this.marks[at].note;
    this.find(".stop .place").textContent = `${at + 1} of ${this.marks.length}`;
    this.point(".previous", this.marks[at - 1]);
    this.point(".next", this.marks[at + 1]);
    this.find(".finish").hidden = this.find(".own").hidden = at < this.marks.length - 1;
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

function subject() {
  const { run, project } = Object.fromEntries(new URLSearchParams(location.search));
  return { run, project };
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
