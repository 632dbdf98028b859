const lists = new WeakMap();

export default function ({ data, parentElement }) {
  const root = rootOf(parentElement);
  if (!lists.has(root)) lists.set(root, load("repairs").then(({ RepairList }) => new RepairList(root, visit)));
  lists.get(root).then((list) => list.show(data));
  return () => {
    lists.get(root)?.then((list) => list.close());
    lists.delete(root);
  };
}
