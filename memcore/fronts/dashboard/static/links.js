// Put before each component's own script.

/** The element that a component draws in, made on first use. */
function rootOf(parent) {
  return parent.querySelector(".root") ?? parent.appendChild(element("div", "root"));
}

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/**
 * Follows a plain click on a link without loading the page again: Streamlit reruns on a change of history.
 * (st.switch_page would write two entries, and Back would land between them.)
 */
function followLink(event) {
  const address = event.target.closest("a[href^='./']")?.getAttribute("href");
  if (!address || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  visit(address);
}

function visit(address) {
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Loads one of modules/. Unlike a component's script, each is loaded once, and so can hold state for the page. */
function load(name) {
  return import(new URL(`/modules/${name}.js`, location.href).href);
}

