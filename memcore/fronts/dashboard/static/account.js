// Who is signed in, and the way out. The session's other tabs leave too, or they would go on showing its data.
export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  if (root.drawn !== data) root.innerHTML = root.drawn = data; // escaped by its template
  root.tabs ??= new BroadcastChannel("memlens.signout");
  root.tabs.onmessage = () => location.assign("/signin");
  root.onsubmit = async (event) => {
    event.preventDefault();
    const form = event.target;
    // The others must not reach the sign-in page before the session has ended.
    await fetch(form.action, { method: "POST" }).catch(() => {});
    root.tabs.postMessage("");
    form.submit();
  };
}
