// Everything that is known of the selected node.

const RANKS_NAMED = 4;

/** @param {TreeNode} node @returns {Fact[]} */
function rankFacts({ rank_times: runs }) {
  const ranks = runs.flatMap(([first, ...times]) =>
    times.map((time, index) => ({ rank: first + index, time })),
  );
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
  for (const [name, value] of Object.entries(node.attributes)) facts.push([name, String(value)]);
  return facts;
}

/** @param {View} view */
function showDetails(view) {
  const draw = () => {
    const node = view.selected;
    if (!node.parent) return;
    const place = node.parent.parent ? ` · in ${shortened(node.parent.name, 60)}` : "";
    byId("details").replaceChildren(
      element("h3", "", node.name),
      element(
        "p",
        "",
        kindDot(node.kind),
        element("small", "", ` ${node.kind} · ${counted(node.laps, "lap")}${place}`),
      ),
      ...node.flags.map((flag) => element("p", "", ...flagBadges([flag]), flagMeaning(flag))),
      factList(nodeFacts(view.profile, node)),
    );
  };
  view.on("selection", draw);
  draw();
}
