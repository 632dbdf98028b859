export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement);
  root.innerHTML = data; // escaped by the template that made it
  root.onclick = (event) => followLink(event, setTriggerValue);
}
