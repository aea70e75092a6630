// The call tree's columns of values, the most telling first.

/** @param {Metric} metric @returns {Column<TreeNode>} */
function metricColumn(metric) {
  return {
    title: metricTitle(metric),
    key: (node) => headline(valueIn(node, metric.name), metric),
    cell: (node) => formatValue(valueIn(node, metric.name), metric),
    width: metric.unit.endsWith("/s") ? 116 : 96,
  };
}

/**
 * A share of another metric than the chosen one has the colour of its node.
 * @param {View} view
 * @returns {Column<TreeNode>}
 */
function nodeShareColumn({ profile, metric }) {
  const share = (/** @type {TreeNode} */ node) =>
    sharesOf(profile, metricForShare(node, metric.name)).of(node);
  const cell = (/** @type {TreeNode} */ node) => {
    const name = metricForShare(node, metric.name);
    const bar = shareBar(share(node));
    if (bar && name !== metric.name) {
      bar.classList.add("of-its-own");
      bar.style.setProperty("--hue", String(kindHue(node.kind)));
    }
    return bar && withAttributes(bar, { title: `of all ${name}` });
  };
  return { ...shareColumn(share), cell };
}

/**
 * How the chosen metric is spread over processes and threads.
 * @param {View} view
 * @returns {[first: Column<TreeNode>[], last: Column<TreeNode>[]]}
 */
function spreadColumns({ profile, metric }) {
  /**
   * @param {Statistic} name
   * @param {(number: number | undefined) => string} format
   * @returns {Column<TreeNode>}
   */
  const column = (name, format) => {
    const key = (/** @type {TreeNode} */ node) => valueIn(node, metric.name)?.[name];
    return { title: name.replace("_", " "), key, cell: (node) => format(key(node)), width: 80 };
  };
  const quantity = (/** @type {number | undefined} */ number) =>
    formatQuantity(number, metric.unit);
  const imbalance = [column("imbalance", formatPercent), column("process_max", quantity)];
  const threads = [column("thread_max", quantity), column("threads", formatCount)];
  const processes = [
    column("slowest_process", (rank) => String(rank ?? "")),
    column("processes", formatCount),
  ];
  if (columnsWithValues(imbalance, profile.nodes).length)
    return [imbalance, [...processes, ...threads]];
  // For samples and GPU work, the other times say more than the threads do.
  return metric.kind === "inclusive" ? [threads, []] : [[], threads];
}

/** @param {View} view @returns {Column<TreeNode>[]} */
function valueColumns(view) {
  const { profile, metric } = view;
  const [spread, moreSpread] = spreadColumns(view);
  const others = [...profile.metrics.values()].filter((other) => other !== metric);
  const times = ["gpu_time", "wall_clock", "sampled_time"].flatMap((wanted) =>
    others.filter(({ name }) => name === wanted),
  );
  /** @type {Column<TreeNode>} */
  const self = {
    title: "self",
    key: (node) => valueIn(node, metric.name)?.self,
    cell: (node) => formatSelf(valueIn(node, metric.name), metric),
    width: 96,
  };
  const columns = [
    metricColumn(metric),
    nodeShareColumn(view),
    self,
    countColumn("laps", (/** @type {TreeNode} */ node) => node.laps || undefined),
    ...spread,
    ...times.map(metricColumn),
    ...moreSpread,
    ...others.filter((other) => !times.includes(other)).map(metricColumn),
  ];
  return columnsWithValues(columns, profile.nodes);
}
