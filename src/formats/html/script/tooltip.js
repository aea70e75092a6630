// The one tooltip, which the flame graph and the plots share.

/**
 * @param {{clientX: number, clientY: number}} at
 * @param {string} title
 * @param {Fact[]} facts
 * @param {string[]} flags
 */
function showTooltip({ clientX, clientY }, title, facts, flags = []) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(element("h3", "", title), ...flagBadges(flags), factList(facts));
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsBelow = clientY + offsetHeight + 24 < innerHeight;
  tooltip.style.left = `${Math.max(8, Math.min(clientX + 14, innerWidth - offsetWidth - 24))}px`;
  tooltip.style.top = `${Math.max(8, fitsBelow ? clientY + 18 : clientY - offsetHeight - 10)}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

/**
 * Makes a mark in a plot describe its node when pointed at, and select it when pressed.
 * @param {HTMLElement | SVGElement} mark
 * @param {View} view
 * @param {TreeNode} node
 * @param {() => Fact[]} facts
 */
function linkToNode(mark, view, node, facts) {
  const describe = () => {
    const { right, bottom } = mark.getBoundingClientRect();
    showTooltip({ clientX: right - 14, clientY: bottom - 10 }, node.name, facts(), node.warnings);
  };
  const reveal = () => view.goTo(node);
  mark.addEventListener("pointerenter", describe);
  mark.addEventListener("focus", describe);
  mark.addEventListener("pointerleave", hideTooltip);
  mark.addEventListener("blur", hideTooltip);
  mark.addEventListener("click", reveal);
  bindKeys(mark, { Enter: reveal, Escape: hideTooltip });
}
