// Put before each component's own script.

/** The element that a component draws in, made on first use. */
function rootOf(parent) {
  return parent.querySelector(".root") ?? parent.appendChild(element("div", "root"));
}

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Has Streamlit follow a plain click on a link, which is far quicker than loading the page again. */
function followLink(event, setTriggerValue) {
  const address = event.target.closest("a[href]")?.getAttribute("href");
  if (!address || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  setTriggerValue("follow", address);
}

