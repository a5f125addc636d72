// Everything that would make the page hard to read or to touch, with all its sections open.
(thumb) => {
  const faults = [], every = (selector, within = document) => [...within.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect(), width = document.documentElement.clientWidth;
  every("details").forEach((each) => (each.open = true));

  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const table of every(".scroll")) {
    const mayScroll = width < 360 && table.closest("details:not(.hours *)");
    if (table.scrollWidth > table.clientWidth && !mayScroll) faults.push(`too wide: ${table.textContent.slice(0, 60)}`);
  }
  for (const target of every("nav a, a.site, summary")) {
    if (box(target).height < thumb) faults.push(`too small to touch: ${target.textContent}`);
  }
  for (const plot of every(".plot")) {
    const labels = every("text", plot).map((label) => [label.textContent, box(label)]);
    labels.forEach(([text, a], at) => {
      if (a.left < 0 || a.right > width) faults.push(`label cut off: ${text}`);
      for (const [other, b] of labels.slice(at + 1)) {
        const touch = a.left < b.right + 2 && b.left < a.right + 2 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
        if (touch) faults.push(`labels run together: ${text}, ${other}`);
      }
    });
    if (!every("path", plot).some((path) => path.getTotalLength() > 0)) faults.push("an empty chart");
  }
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  for (let node; (node = texts.nextNode()); ) {
    for (const word of node.data.matchAll(/\p{L}{4,}/gu)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(`broken word: ${word[0]}`);
    }
  }
  return faults;
}
