export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  const focused = root.querySelector("a:focus");
  const place = [...root.querySelectorAll("a")].indexOf(focused);
  root.innerHTML = data; // escaped by the template that made it
  if (focused) {
    // Or the keyboard would start again from the top of the page.
    const links = [...root.querySelectorAll("a")];
    (links.find((link) => link.href === focused.href) ?? links[place])?.focus({ preventScroll: true });
  }
  root.onclick = followLink;
  root.querySelector("[autofocus]")?.focus();
  if (root.querySelector("[data-run]")) load("verdicts").then(({ watch }) => watch(root));
}
