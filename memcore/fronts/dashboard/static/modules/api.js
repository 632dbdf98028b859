/** Calls one of the routes under /api/review. A failure has a message for the user. */
export async function call(name, body) {
  // Half an emoji is not valid in the server's JSON.
  const text = JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  const response = await fetch(`/api/review/${name}`, { method: "POST", body: text }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type")?.includes("json");
  throw new Error(isJson ? (await response.json()).error : await response.text());
}
