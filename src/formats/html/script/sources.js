// One kernel's source, with each line's share of its samples and what it waits for.

/**
 * @typedef {{lines: Record<string, string | null>, remark?: string}} SourceFile
 * @typedef {{files: Record<string, SourceFile>, stalls: Record<string, string>}} Sources
 */

const SAMPLES = "gpu_samples";

/** @param {TreeNode[]} nodes @param {string} metricName */
function samplesIn(nodes, metricName = SAMPLES) {
  return addSums(nodes, metricName)?.sum ?? 0;
}

/**
 * Those that have at least a twentieth of the samples, the commonest first.
 * @param {Sources} sources
 * @param {TreeNode[]} nodes
 */
function stallsInWords(sources, nodes) {
  const all = samplesIn(nodes);
  return Object.entries(sources.stalls)
    .map(([metricName, words]) => ({ words, share: samplesIn(nodes, metricName) / all }))
    .filter(({ share }) => share >= 0.05)
    .sort((a, b) => b.share - a.share)
    .map(({ words, share }) => `${words} ${Math.round(100 * share)}%`);
}

/**
 * The nodes of each line, by file. Instructions go by their offsets, in a file with no name.
 * @param {Kernel} kernel
 */
function placesIn(kernel) {
  /** @type {Map<string, Map<number, TreeNode[]>>} */
  const files = new Map();
  const pending = kernel.nodes.flatMap(({ children }) => children);
  for (let node; (node = pending.pop()); ) {
    pending.push(...node.children);
    const { file = "", line, offset } = node.attributes;
    const number = node.kind === "line" ? line : offset;
    if (typeof number !== "number") continue;
    const places = files.get(String(file)) ?? new Map();
    files.set(String(file), places.set(number, [...(places.get(number) ?? []), node]));
  }
  return files;
}

/**
 * @param {View} view
 * @param {Sources} sources
 * @param {{place: string, text: string, nodes: TreeNode[] | undefined, share: number}} row
 */
function sourceRow(view, sources, { place, text, nodes, share }) {
  const stalls = nodes ? stallsInWords(sources, nodes) : [];
  const row = element(
    "tr",
    nodes ? "sampled" : "",
    element("td", "", nodes ? `${(100 * share).toFixed(1)}%` : ""),
    element("td", "stall", share >= 0.01 ? (stalls[0] ?? "") : ""),
    element("td", "place", place),
    element("td", "text", text),
  );
  row.style.setProperty("--share", `${100 * share}%`);
  if (nodes) {
    row.title = stalls.join("\n");
    row.addEventListener("click", () => view.select(largest(nodes, (node) => samplesIn([node])) ?? nodes[0]));
  }
  return row;
}

/**
 * @param {View} view
 * @param {Sources} sources
 * @param {[path: string, places: Map<number, TreeNode[]>]} entry
 * @param {number} all the kernel's samples
 */
function sourceFigure(view, sources, [path, places], all) {
  const { lines, remark = "" } = Object.hasOwn(sources.files, path)
    ? sources.files[path]
    : { lines: {}, remark: "The hottest instructions. Compile with -lineinfo to get lines" };
  const numbers = new Set(places.keys());
  for (const number of places.keys())
    for (const step of [-1, 1])
      for (let near = number + step; Math.abs(near - number) <= 5; near += step)
        if (typeof lines[near] === "string") numbers.add(near);
  const table = element("table", "");
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const nodes = places.get(number);
    const row = sourceRow(view, sources, {
      place: path || !nodes ? String(number) : nodes[0].name,
      text: lines[number] ?? "",
      nodes,
      share: nodes ? samplesIn(nodes) / all : 0,
    });
    row.classList.toggle("after-gap", !numbers.has(number - 1));
    table.append(row);
  }
  const caption = element("figcaption", "", element("b", "", path), element("small", "", remark));
  return element("figure", "", caption, table);
}

/** @param {View} view */
function showSources(view) {
  const { sources } = view.profile.file;
  const kernels = gatherKernels(view.profile).filter(({ nodes }) => samplesIn(nodes) > 0);
  if (!sources || !kernels.length) return;
  byId("source-section").hidden = false;
  const select = /** @type {HTMLSelectElement} */ (byId("source-kernel"));
  for (const { nodes } of kernels) select.add(new Option(shortened(briefName(nodes[0]), 120)));
  const draw = () => {
    const kernel = kernels[select.selectedIndex];
    const samplesOf = (/** @type {[string, Map<number, TreeNode[]>]} */ [, places]) =>
      samplesIn([...places.values()].flat());
    byId("source-stalls").textContent = stallsInWords(sources, kernel.nodes).join(" · ");
    byId("sources").replaceChildren(
      ...[...placesIn(kernel)]
        .sort((a, b) => samplesOf(b) - samplesOf(a))
        .map((entry) => sourceFigure(view, sources, entry, samplesIn(kernel.nodes))),
    );
  };
  select.addEventListener("change", draw);
  view.on("selection", () => {
    const name = pathTo(view.selected).find(({ kind }) => kind === "kernel")?.name;
    const index = kernels.findIndex((kernel) => kernel.name === name);
    if (index < 0 || index === select.selectedIndex) return;
    select.selectedIndex = index;
    draw();
  });
  draw();
}
