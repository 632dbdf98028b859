export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  root.innerHTML = data; // escaped by the template that made it
  root.onclick = followLink;
  root.querySelector("[autofocus]")?.focus();
  if (root.querySelector("[data-run]")) load("verdicts").then(({ watch }) => watch(root));
}
