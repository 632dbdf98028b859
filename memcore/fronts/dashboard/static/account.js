// Who is signed in, and the way out. The session's other tabs leave too, or they would go on showing its data.

/** The storage key for the time of the last sign-out. A tab that was still loading would miss a mere message. */
const SIGNED_OUT = "memlens.signed-out";

export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  if (root.drawn !== data) root.innerHTML = root.drawn = data; // escaped by its template
  root.onsubmit = signOut;
  addEventListener("storage", leaveIfSignedOut);
  leaveIfSignedOut();
}

async function signOut(event) {
  event.preventDefault();
  const form = event.target;
  // The others must not reach the sign-in page before the session has ended.
  await fetch(form.action, { method: "POST" }).catch(() => {});
  try {
    localStorage[SIGNED_OUT] = Date.now();
  } finally {
    form.submit();
  }
}

function leaveIfSignedOut() {
  if (Number(localStorage[SIGNED_OUT]) > performance.timeOrigin) location.assign("/signin");
}
