// Turns the profile file into a tree that can be walked without recursion.

/**
 * @typedef {"count" | "sum" | "self" | "mean" | "min" | "max" | "stddev" | "threads" | "thread_max"
 *   | "processes" | "process_min" | "process_mean" | "process_max" | "slowest_process"
 *   | "imbalance" | "p50" | "p90" | "p99"} Statistic
 * @typedef {Partial<Record<Statistic, number>>
 *   & {partial?: boolean, histogram?: [edge: number, count: number][]}} Value
 * @typedef {{name: string, unit: string, kind: "inclusive" | "exclusive" | "gauge"}} Metric
 *
 * @typedef {object} FileNode
 * @property {string} name
 * @property {string} kind
 * @property {number} laps
 * @property {Record<string, Value>} metrics
 * @property {string[]} [flags]
 * @property {Record<string, string | number>} [attributes]
 * @property {number[][]} [rank_times] runs of ranks: the first one, and then their times
 * @property {FileNode[]} [children]
 *
 * @typedef {object} ProfileFile
 * @property {Record<string, any>} [process]
 * @property {Record<string, any>} [hardware]
 * @property {Record<string, string>} [settings]
 * @property {Record<string, string>} [metadata]
 * @property {Record<string, number>} [tallies]
 * @property {{old_runs: number, new_runs: number, differences?: Record<string, any>}} [comparison]
 * @property {Sources} [sources]
 * @property {Finding[]} [findings]
 * @property {Record<string, string[]>} [short_names] of long names, the longest first
 * @property {Record<string, Omit<Metric, "name">>} metrics
 * @property {FileNode[]} tree
 * @property {{severity: string, code: string, count: number, message: string}[]} diagnostics
 *
 * @typedef {Required<Omit<FileNode, "children">>
 *   & {id: number, depth: number, parent: TreeNode | null, children: TreeNode[],
 *      warnings: string[], shortNames: string[]}} TreeNode
 *
 * @typedef {object} Profile
 * @property {ProfileFile} file
 * @property {Map<string, Metric>} metrics
 * @property {TreeNode} root stands above the outermost nodes, and has no values
 * @property {TreeNode[]} nodes by id: the root first, and every parent before its children
 * @property {Map<string, Shares>} shares by metric, once they have been needed
 */

/** These flags say how a node came about, and cast no doubt on its values. */
const HARMLESS_FLAGS = ["adopted"];

/** @param {ProfileFile} file @returns {Profile} */
function loadProfile(file) {
  /** @type {TreeNode[]} */
  const nodes = [];
  const shortNames = new Map(Object.entries(file.short_names ?? {}));
  /** @type {[FileNode, TreeNode | null][]} */
  const pending = [
    [{ name: "all", kind: "root", laps: 0, metrics: {}, children: file.tree }, null],
  ];
  for (let next; (next = pending.pop()); ) {
    const [given, parent] = next;
    const { name, kind, laps, metrics, flags = [], attributes = {}, children = [] } = given;
    const depth = parent ? parent.depth + 1 : 0;
    /** @type {TreeNode} */
    const node = {
      id: nodes.length,
      depth,
      parent,
      children: [],
      name,
      kind,
      laps,
      metrics,
      flags,
      warnings: flags.filter((flag) => !HARMLESS_FLAGS.includes(flag)),
      shortNames: shortNames.get(name) ?? [],
      attributes,
      rank_times: given.rank_times ?? [],
    };
    nodes.push(node);
    parent?.children.push(node);
    for (let index = children.length - 1; index >= 0; index--)
      pending.push([children[index], node]);
  }
  const metrics = new Map(
    Object.entries(file.metrics).map(([name, { unit, kind }]) => [name, { name, unit, kind }]),
  );
  return { file, metrics, root: nodes[0], nodes, shares: new Map() };
}

/**
 * A metric may be called "constructor", which every object inherits.
 * @param {TreeNode} node
 * @param {string} metricName
 */
function valueIn(node, metricName) {
  return Object.hasOwn(node.metrics, metricName) ? node.metrics[metricName] : undefined;
}

/**
 * The longest form of its name that fits, or else the shortest. A graph's node has the name of a
 * region, but that region did not run here.
 * @param {TreeNode} node
 * @param {(form: string) => boolean} fits
 */
function fittingName({ kind, name, shortNames }, fits) {
  const form = shortNames.find(fits) ?? shortNames.at(-1) ?? name;
  return kind === "graph" ? `graph captured in ${form}` : form;
}

/** @param {TreeNode} node @param {number} characters */
function briefName(node, characters = 80) {
  return fittingName(node, ({ length }) => length <= characters);
}

/**
 * From the root down to the node itself.
 * @param {TreeNode} node
 */
function pathTo(node) {
  const path = [node];
  for (let above = node.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}

/**
 * The nodes with a sum that have no such node above them.
 * @param {Profile} profile
 * @param {string} metricName
 */
function outermostWith(profile, metricName) {
  const covered = new Uint8Array(profile.nodes.length);
  return profile.nodes.filter((node) => {
    const below = node.parent !== null && covered[node.parent.id] === 1;
    const measured = valueIn(node, metricName)?.sum !== undefined;
    covered[node.id] = Number(below || measured);
    return measured && !below;
  });
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} size
 * @returns {Item | undefined}
 */
function largest(items, size) {
  return items.reduce((best, item) => (size(item) > size(best) ? item : best), items[0]);
}
