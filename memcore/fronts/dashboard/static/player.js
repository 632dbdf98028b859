const PLAY_MILLISECONDS = 1400;
const PREFETCH_MARGIN = 25; // steps from the window's edge at which the next window is asked for
const EARLIER_TURNS = 20;
const MOST_UNITS_LISTED = 150;
const TIMELINE_SLOTS = 500;

const players = new WeakMap();

export default function (component) {
  const root = rootOf(component.parentElement);
  if (!players.has(root)) players.set(root, new Player(root, component));
  const player = players.get(root);
  player.receive(component);
  return () => {
    player.close();
    players.delete(root);
  };
}

class Player {
  constructor(root, { data }) {
    root.innerHTML = data.frame;
    this.root = root;
    this.step = data.start;
    // A step that nobody chose stays out of the address, or the other pages would open at it too.
    this.unchosen = new URLSearchParams(location.search).has("step") ? null : data.start;
    this.path = location.pathname;
    this.closing = new AbortController();
    root.onclick = (event) => this.onClick(event);
    this.find(".timeline input").oninput = (event) => this.go(event.target.valueAsNumber);
    this.find("[type=search]").oninput = () => this.search();
    document.addEventListener("keydown", (event) => this.onKey(event), { signal: this.closing.signal });
    addEventListener("popstate", () => this.readAddress(), { signal: this.closing.signal });
    // The list of runs keeps the focus after a choice, and would take the keys for typing.
    if (document.activeElement.matches("[role=combobox]")) this.find(".timeline input").focus({ focusVisible: false });
  }

  receive(component) {
    const follows = this.step === this.data?.total; // a live run grows
    if (follows && component.data.live) this.unchosen = component.data.total;
    if (follows) this.step = component.data.total;
    const awaited = this.data?.unsent && !component.data.unsent;
    this.component = component;
    this.data = component.data;
    this.units = this.data.units.map(([id, text, from, until, outcome]) => ({ id, text, from, until, outcome }));
    this.waiting = false;
    this.drawTimeline();
    this.go(this.step);
    if (awaited) this.drawMemory();
    load("verdicts").then(({ watch }) => watch(this.root));
  }

  close() {
    this.closing.abort();
    clearInterval(this.playing);
    clearTimeout(this.addressTimer);
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  // Moving

  go(step) {
    const { total, first, steps } = this.data;
    this.step = Math.max(1, Math.min(total, step));
    const last = first + steps.length - 1;
    const nearStart = first > 1 && this.step < first + PREFETCH_MARGIN;
    const nearEnd = last < total && this.step > last - PREFETCH_MARGIN;
    if ((nearStart || nearEnd) && !this.waiting) {
      this.waiting = true;
      this.component.setStateValue("around", this.step);
    }
    this.draw();
    // Browsers limit how often the address may change.
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => this.writeAddress(), 150);
  }

  act(action) {
    if (action === "play") return this.setPlaying(!this.playing);
    this.setPlaying(false);
    this.go({ first: 1, back: this.step - 1, forward: this.step + 1, last: this.data.total }[action]);
  }

  jump(outcome, backwards) {
    const steps = this.data.jumps[outcome];
    if (!steps?.length) return;
    this.setPlaying(false);
    const earlier = steps.findLast((step) => step < this.step) ?? steps.at(-1);
    const later = steps.find((step) => step > this.step) ?? steps[0];
    this.go(backwards ? earlier : later);
  }

  setPlaying(on) {
    clearInterval(this.playing);
    this.playing = on ? setInterval(() => this.tick(), PLAY_MILLISECONDS) : null;
    this.find("[data-action=play] .icon").textContent = on ? "pause" : "play_arrow";
    if (on) this.go(this.step < this.data.total ? this.step + 1 : 1);
  }

  tick() {
    this.go(this.step + 1);
    if (this.step === this.data.total) this.setPlaying(false);
  }

  onClick(event) {
    const { action, jump, step } = event.target.closest("[data-action], [data-jump], [data-step]")?.dataset ?? {};
    if (action) this.act(action);
    else if (jump) this.jump(jump, event.shiftKey);
    else if (!step) followLink(event);
    else if (!String(getSelection())) {
      event.preventDefault();
      this.go(Number(step));
    }
    if (event.detail) event.target.closest("button")?.blur(); // or Space would press it again
  }

  onKey(event) {
    const [target] = event.composedPath();
    if (event.metaKey || event.ctrlKey || event.altKey || target.matches("input:not([type=range]), textarea")) return;
    if (target.closest("dialog")) return;
    if (event.key === " " && target.matches("button, summary")) return;
    const action = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", " ": "play" }[event.key];
    const jump = [...this.root.querySelectorAll("[data-jump]")].find((b) => b.dataset.key === event.key.toLowerCase());
    if (action) this.act(action);
    else if (jump) this.jump(jump.dataset.jump, event.shiftKey);
    else return;
    event.preventDefault();
  }

  search() {
    if (this.data.unsent && !this.searching) this.component.setStateValue("searching", (this.searching = true));
    this.drawMemory();
  }

  address(page, more = {}) {
    return `./${page}?${new URLSearchParams({ run: this.data.run, step: this.step, ...more })}`;
  }

  /** For a link from elsewhere on this page, or the browser's Back. */
  readAddress() {
    const { run, step } = Object.fromEntries(new URLSearchParams(location.search));
    if (location.pathname === this.path && run === this.data.run && Number(step)) this.go(Number(step));
  }

  writeAddress() {
    if (location.pathname !== this.path) return;
    const address = new URL(location.href);
    if (this.step === this.unchosen) address.searchParams.delete("step");
    else address.searchParams.set("step", this.step);
    history.replaceState(history.state, "", address);
  }

  // Drawing

  draw() {
    const { first, steps, total } = this.data;
    const current = steps[this.step - first];
    this.find(".timeline input").value = this.step;
    this.find(".position b").textContent = `Step ${this.step.toLocaleString("en")} of ${total.toLocaleString("en")}`;
    this.find(".columns").classList.toggle("loading", !current);
    if (!current) return;
    this.find(".position span").textContent = current.day;
    for (const link of this.root.querySelectorAll("[data-page]")) {
      link.setAttribute("href", this.address(link.dataset.page));
    }
    // Fresh data for the step on screen must not close what the user opened, or lose their place.
    if (this.drawn === this.step) return;
    this.drawn = this.step;
    this.drawTurns();
    this.find(".panel").innerHTML = current.panel;
    this.find(".panel").scrollTop = 0;
    this.drawMemory();
  }

  drawTurns() {
    const { first, steps } = this.data;
    const nodes = [];
    let day = "";
    for (let step = Math.max(first, this.step - EARLIER_TURNS); step <= this.step; step++) {
      const shown = steps[step - first];
      if (shown.day !== day) nodes.push(element("p", "day", (day = shown.day)));
      const turn = element("div", step === this.step ? "turn current" : "turn");
      turn.dataset.step = step;
      turn.innerHTML = shown.turn;
      nodes.push(turn);
    }
    const turns = this.find(".turns");
    turns.replaceChildren(...nodes);
    turns.scrollTop = nodes.at(-1).offsetTop - 8;
  }

  drawMemory() {
    const live = this.units.filter((unit) => unit.from <= this.step && !(unit.until && unit.until <= this.step));
    const wanted = this.find("[type=search]").value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = live.filter((unit) => wanted.every((word) => unit.text.toLowerCase().includes(word)));
    const nodes = matching.slice(-MOST_UNITS_LISTED).reverse().map((unit) => this.unitRow(unit));
    const { unsent } = this.data;
    const [size, unlisted] = [live.length + unsent, matching.length - nodes.length + unsent];
    if (unsent && wanted.length) nodes.push(element("p", "quiet", "Searching the older units…"));
    else if (unlisted) nodes.push(element("p", "quiet", `${unlisted.toLocaleString("en")} older. Search to find them.`));
    if (!nodes.length) nodes.push(element("p", "quiet", live.length ? "No unit matches." : "Nothing is stored yet."));
    this.find(".memory").replaceChildren(...nodes);
    this.find(".memory").scrollTop = 0;
    this.find(".size").textContent = `Memory now: ${size.toLocaleString("en")} unit${size === 1 ? "" : "s"}`;
  }

  unitRow(unit) {
    const row = element("a", "row");
    row.setAttribute("href", this.address("memory", { unit: unit.id }));
    if (unit.from === this.step) {
      row.classList.add("fresh", unit.outcome);
      row.append(this.find(`[data-jump=${unit.outcome}] .badge`).cloneNode(true));
    }
    for (const [kind, from] of Object.entries(this.data.flags[unit.id] ?? {})) {
      if (from <= this.step) row.insertAdjacentHTML("beforeend", this.data.badges[kind]);
    }
    const verdicts = element("span", "verdicts");
    Object.assign(verdicts.dataset, { run: this.data.run, items: JSON.stringify([`unit:${unit.id}`, `update:${unit.id}`]) });
    const own = this.data.storeIds[unit.id];
    const storeId = own ? [" ", Object.assign(element("code", "store-id", own), { title: `Its id in the store: ${own}` })] : [];
    row.appendChild(element("span", "", unit.text)).append(...storeId, verdicts);
    return row;
  }

  drawTimeline() {
    const { marks, jumps, total } = this.data;
    this.find(".timeline input").max = total;
    const ticks = Object.entries(marks).flatMap(([outcome, steps]) => {
      const slots = new Set(steps.map((step) => Math.round(((step - 1) / Math.max(1, total - 1)) * TIMELINE_SLOTS)));
      return [...slots].map((slot) => {
        const tick = element("i", outcome);
        tick.style.left = `${(100 * slot) / TIMELINE_SLOTS}%`;
        return tick;
      });
    });
    this.find(".marks").replaceChildren(...ticks);
    for (const button of this.root.querySelectorAll("[data-jump]")) {
      const count = jumps[button.dataset.jump]?.length;
      button.hidden = !count;
      button.querySelector(".count").textContent = count;
    }
    this.find(".jumps > span").hidden = !this.find("[data-jump]:not([hidden])");
  }
}
