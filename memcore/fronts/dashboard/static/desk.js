const desks = new WeakMap();

export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  root.onclick = followLink;
  if (!desks.has(root)) {
    const loading = Promise.all([load("desk"), load("feeds")]);
    desks.set(root, loading.then(([{ Desk }, { QueueFeed }]) => Desk.open(root, new QueueFeed(data))));
  }
  return () => {
    desks.get(root)?.then((desk) => desk.close());
    desks.delete(root);
  };
}
