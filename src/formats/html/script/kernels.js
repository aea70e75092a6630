// The kernels, gathered by name from all call paths.

/**
 * @typedef {{name: string, nodes: TreeNode[], launches: number, time: Value | undefined}} Kernel
 */

const GEOMETRY = ["grid", "block", "registers", "static_shared", "dynamic_shared_max"];

/**
 * Longest first.
 * @param {Profile} profile
 * @returns {Kernel[]}
 */
function gatherKernels(profile) {
  /** @type {Map<string, TreeNode[]>} */
  const byName = new Map();
  for (const node of profile.nodes) {
    if (node.kind !== "kernel") continue;
    const namesakes = byName.get(node.name);
    if (namesakes) namesakes.push(node);
    else byName.set(node.name, [node]);
  }
  const kernels = Array.from(byName, ([name, nodes]) => ({
    name,
    nodes,
    launches: nodes.reduce((sum, { laps }) => sum + laps, 0),
    time: addSums(nodes, "gpu_time"),
  }));
  return kernels.sort((a, b) => (b.time?.sum ?? -1) - (a.time?.sum ?? -1));
}

/**
 * As within one node, numbers give the largest and texts are listed.
 * @param {string} name
 * @returns {Column<Kernel>}
 */
function geometryColumn(name) {
  const key = (/** @type {Kernel} */ { nodes }) => {
    const values = nodes.flatMap(({ attributes }) => attributes[name] ?? []);
    if (values.every((value) => typeof value === "number")) return largest(values, Number);
    return [...new Set(values.flatMap((value) => String(value).split(/,\s*/)))].join(", ");
  };
  const cell = (/** @type {Kernel} */ kernel) => {
    const value = key(kernel);
    return typeof value === "number" && name.includes("shared")
      ? formatQuantity(value, "bytes")
      : String(value ?? "");
  };
  return { title: name, key, cell, width: name === "grid" ? 124 : 88 };
}

/** @param {Metric} metric @returns {Column<Kernel>} */
function sumColumn(metric) {
  return {
    title: metricTitle(metric),
    key: ({ nodes }) => addSums(nodes, metric.name)?.sum,
    cell: ({ nodes }) => formatValue(addSums(nodes, metric.name), metric),
    width: 102,
  };
}

/**
 * Nothing says how to weigh one node's mean against another's.
 * @param {Metric} metric
 * @returns {Column<Kernel>}
 */
function gaugeColumn(metric) {
  const means = (/** @type {Kernel} */ { nodes }) =>
    nodes.flatMap((node) => valueIn(node, metric.name)?.mean ?? []);
  const cell = (/** @type {Kernel} */ kernel) => {
    const ends = [-1, 1].map((sign) =>
      formatQuantity(
        largest(means(kernel), (mean) => sign * mean),
        metric.unit,
      ),
    );
    return [...new Set(ends)].join(" – ");
  };
  return {
    title: metricTitle(metric),
    key: (kernel) => largest(means(kernel), Number),
    cell,
    width: metric.unit.endsWith("/s") ? 190 : 142,
  };
}

/** @param {View} view @param {Kernel[]} kernels @returns {Column<Kernel>[]} */
function kernelColumns(view, kernels) {
  const total = sharesOf(view.profile, "gpu_time").whole;
  const mean = (/** @type {Kernel} */ { time }) =>
    time?.count ? (time.sum ?? 0) / time.count : undefined;
  const metrics = [...view.profile.metrics.values()];
  /** @type {Column<Kernel>[]} */
  const columns = [
    {
      title: "kernel",
      key: ({ nodes }) => briefName(nodes[0]),
      cell: ({ nodes }, room) => {
        const badges = flagBadges(new Set(nodes.flatMap(({ warnings }) => warnings)));
        return [kindDot("kernel"), view.markedName(nodes[0], room - widthOf(badges)), ...badges];
      },
    },
    countColumn("launches", ({ launches }) => launches),
    ...metrics.filter(({ name }) => name === "gpu_time").map(sumColumn),
    shareColumn(({ time }) => (time?.sum !== undefined && total ? time.sum / total : undefined)),
    { title: "mean", key: mean, cell: (kernel) => formatQuantity(mean(kernel), "ns") },
    ...GEOMETRY.map(geometryColumn),
    ...metrics
      .filter(({ name }) => name !== "gpu_time")
      .map((metric) => (metric.kind === "gauge" ? gaugeColumn(metric) : sumColumn(metric))),
  ];
  return columnsWithValues(columns, kernels);
}

/** @param {View} view */
function showKernels(view) {
  const kernels = gatherKernels(view.profile);
  if (!kernels.length) return;
  byId("kernel-section").hidden = false;
  const listRows = () =>
    table.setRows(
      table.inOrder(
        kernels.filter(({ nodes }) => !view.matches || nodes.some((node) => view.isMatch(node))),
      ),
    );
  /** @type {Table<Kernel>} */
  const table = new Table(byId("kernels"), {
    sorted: listRows,
    chosen: ({ nodes }) =>
      view.select(largest(nodes, (node) => valueIn(node, "gpu_time")?.sum ?? 0) ?? nodes[0]),
    isChosen: ({ name }) => view.selected.kind === "kernel" && view.selected.name === name,
  });
  view.on("search", listRows);
  view.on("selection", () => table.draw());
  table.setColumns(kernelColumns(view, kernels));
  listRows();
}
