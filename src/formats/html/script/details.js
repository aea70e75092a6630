// Everything that is known of the selected node.

const RANKS_NAMED = 4;
const CALLERS_NAMED = 40;

/** @param {TreeNode} node @returns {Fact[]} */
function rankFacts(node) {
  const ranks = rankTimes(node);
  if (ranks.length < 2) return [];
  ranks.sort((a, b) => b.time - a.time);
  const firstOf = (/** @type {typeof ranks} */ list) =>
    list
      .slice(0, Math.min(RANKS_NAMED, Math.ceil(list.length / 2)))
      .map(({ rank, time }) => `rank ${rank}: ${formatQuantity(time, "ns")}`)
      .join(" · ");
  return [
    ["slowest", firstOf(ranks)],
    ["fastest", firstOf(ranks.reverse())],
  ];
}

/** @param {Profile} profile @param {TreeNode} node @returns {Fact[]} */
function nodeFacts(profile, node) {
  /** @type {Fact[]} */
  const facts = [];
  for (const metric of profile.metrics.values()) {
    const value = valueIn(node, metric.name);
    if (!value) continue;
    const statistics = valueFacts(value, metric).map((fact) =>
      fact.join(" ").replaceAll(" ", "\u00a0"),
    );
    facts.push([metricTitle(metric), formatValue(value, metric), statistics.join(" · ")]);
  }
  facts.push(...rankFacts(node));
  for (const [name, value] of Object.entries(node.attributes))
    if (name !== "mangled_name") facts.push([name, String(value)]);
  return facts;
}

/**
 * C++ names can fill the panel, so these go last.
 * @param {TreeNode} node
 * @param {string} title
 * @returns {Fact[]}
 */
function longNames({ name, attributes: { mangled_name = name } }, title) {
  /** @type {Fact[]} */
  const facts = title.includes(name) ? [] : [["whole name", "", name]];
  if (mangled_name !== name) facts.push(["mangled_name", "", String(mangled_name)]);
  return facts;
}

/** @param {TreeNode} node */
function kindAndLaps({ kind, laps }) {
  const parts = [
    kind === "graph" ? "GPU work that was captured in this region, and replayed here" : kind,
    laps && counted(laps, "lap"),
  ];
  return element(
    "p",
    "",
    kindDot(kind),
    element("small", "", ` ${parts.filter(Boolean).join(" · ")}`),
  );
}

/** @param {TreeNode} node @param {string} flag */
function explainedFlag({ warnings }, flag) {
  const badge = element("span", warnings.includes(flag) ? "badge" : "badge harmless", flag);
  return element("p", "", badge, flagMeaning(flag));
}

/**
 * Innermost first. In a deep tree, their rows are out of sight.
 * @param {View} view
 * @param {TreeNode} node
 */
function callerLinks(view, node) {
  const callers = pathTo(node).slice(1, -1).reverse().slice(0, CALLERS_NAMED);
  const links = callers.map((caller) =>
    button("", `in ${briefName(caller, 40)}`, () => view.goTo(caller)),
  );
  return element("div", "callers", ...links);
}

/** @param {View} view */
function showDetails(view) {
  const draw = () => {
    const node = view.selected;
    if (!node.parent) return;
    const title = briefName(node, 110);
    byId("details").replaceChildren(
      element("h3", "", title),
      kindAndLaps(node),
      ...node.flags.map((flag) => explainedFlag(node, flag)),
      ...lapHistogram(view, node),
      factList([...nodeFacts(view.profile, node), ...longNames(node, title)]),
      callerLinks(view, node),
    );
  };
  view.on("selection", draw);
  view.on("metric", draw);
  draw();
}
