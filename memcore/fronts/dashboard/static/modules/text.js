// Text with marked stretches. Offsets count code points, as Python does, and not JavaScript's UTF-16 units.

export function element(tag, className = "", ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

/** `layers` has the stretches for each class. Where they overlap, the last wins. */
export function marked(text, layers) {
  const characters = [...text];
  const stretches = Object.entries(layers).flatMap(([kind, some]) => some.map(([start, end]) => ({ kind, start, end })));
  const cuts = [...new Set([0, characters.length, ...stretches.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const words = characters.slice(cuts[i], end).join("");
    const stretch = stretches.findLast((each) => each.start < end && end <= each.end);
    if (!stretch) return words;
    const mark = element("mark", stretch.kind, words);
    mark.dataset.start = stretch.start;
    return mark;
  });
}

/** For each of `nodes` that the selection reaches: the node, and the selected stretch without its outer spaces. */
export function selectedIn(nodes, shadow) {
  const chosen = getSelection().getComposedRanges?.({ shadowRoots: [shadow] })[0] ?? firstRange(shadow);
  if (!chosen || chosen.collapsed) return [];
  return nodes.flatMap((node) => {
    const characters = [...node.textContent];
    let start = offsetOf(node, chosen.startContainer, chosen.startOffset);
    let end = offsetOf(node, chosen.endContainer, chosen.endOffset);
    while (start < end && !characters[start].trim()) start++;
    while (start < end && !characters[end - 1].trim()) end--;
    return start < end ? [{ node, start, end }] : [];
  });
}

function firstRange(shadow) {
  const selection = shadow.getSelection?.() ?? getSelection();
  return selection.rangeCount ? selection.getRangeAt(0) : null;
}

function offsetOf(node, container, offset) {
  const range = new Range();
  range.selectNodeContents(node);
  if (container.getRootNode() !== node.getRootNode()) return 0;
  const side = range.comparePoint(container, offset);
  if (side < 0) return 0;
  if (side === 0) range.setEnd(container, offset);
  return [...range.toString()].length;
}
