// What the command has found wrong with the run, each with a way to its place in the tree.

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {number} at_stake in nanoseconds
 * @property {string[]} path the labels from the outermost node to the place
 * @property {string} evidence
 * @property {string} advice
 */

const LABELS_OF_PLACE = 3;

/**
 * Siblings of different kinds may have one label, so all of them are followed.
 * @param {TreeNode} root
 * @param {string[]} path
 */
function nodeAtPath(root, path) {
  let reached = [root];
  for (const label of path) {
    const below = reached.flatMap(({ children }) => children.filter(({ name }) => name === label));
    if (!below.length) break;
    reached = below;
  }
  return reached[0];
}

/** @param {string} sentence with commands between backquotes */
function withCode(sentence) {
  return sentence.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/** @param {View} view @param {Finding} finding */
function findingItem(view, { at_stake, path, evidence, advice }) {
  const node = nodeAtPath(view.profile.root, path);
  const item = element(
    "li",
    "",
    element("b", "", formatQuantity(at_stake, "ns"), element("small", "", "at stake")),
    element(
      "p",
      "",
      element("span", "evidence", evidence),
      " ",
      element("span", "advice", ...withCode(advice)),
    ),
  );
  if (!node.parent) return item;
  const names = pathTo(node)
    .slice(1)
    .map((step) => briefName(step, 40));
  item.append(
    withAttributes(element("button", "place", ...placeInWords(names)), {
      title: names.join(" › "),
    }),
  );
  item.addEventListener("click", () => {
    if (getSelection()?.isCollapsed !== false) view.goTo(node); // unless its text is being copied
  });
  return item;
}

/** @param {string[]} names */
function placeInWords(names) {
  const around = names.slice(-LABELS_OF_PLACE, -1).join(" › ");
  return [element("span", "", names.at(-1) ?? ""), element("small", "", around && `in ${around}`)];
}

/** @param {View} view */
function showFindings(view) {
  const findings = view.profile.file.findings ?? [];
  byId("finding-section").hidden = !findings.length;
  byId("findings").append(...findings.map((finding) => findingItem(view, finding)));
}
