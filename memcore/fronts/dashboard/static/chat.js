export default function ({ data, parentElement, setTriggerValue }) {
  const root = rootOf(parentElement);
  let isShown = true;
  const loading = load("chat").then(({ chatOf }) => chatOf(data));
  loading.then((chat) => isShown && chat.attach(root, () => setTriggerValue("stored", true)));
  return () => {
    isShown = false;
    loading.then((chat) => chat.detach(root));
  };
}
