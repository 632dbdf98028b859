// The links to the pages. They carry the chosen step along, which only the browser knows while Replay is open.

const STEPPING = ["replay", "memory", "ask"];
const PLACE = "memlens.place";

export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  load("overlays"); // here, since every page has these links
  if (root.drawn !== data) {
    const hadFocus = root.matches(":focus-within");
    root.innerHTML = root.drawn = data; // escaped by its template
    if (hadFocus) root.querySelector("[aria-current]").focus();
  }
  // Before a click, so that a link that is opened in a new tab has the step too.
  root.onpointerover = root.onkeydown = () => aim(root);
  root.onclick = (event) => {
    aim(root);
    followLink(event);
  };
}

function aim(root) {
  const step = chosenStep();
  for (const link of root.querySelectorAll("a")) {
    const { page } = link.dataset;
    const takesStep = step && (STEPPING.includes(page) || page === "fork");
    link.setAttribute("href", `./${page === "replay" ? "" : page}${takesStep ? `?${new URLSearchParams({ step })}` : ""}`);
  }
}

/** The step outlasts a visit to a page that has none, unless another run is chosen there. */
function chosenStep() {
  const { run, step } = Object.fromEntries(new URLSearchParams(location.search));
  const before = JSON.parse(sessionStorage.getItem(PLACE)) ?? {};
  const isStepping = STEPPING.includes(location.pathname.split("/").at(-1) || "replay");
  const place = isStepping ? { run, step } : run && run !== before.run ? { run } : before;
  sessionStorage.setItem(PLACE, JSON.stringify(place));
  return place.step;
}
