// A node's share is its part of the whole run: its self value and that of all below it, added over
// threads and processes. So siblings never exceed their parent, even if they ran at the same time.

const GPU_KINDS = new Set(["kernel", "graph", "memcpy", "memset"]);
const CALL_PATH_KINDS = new Set(["function", "line"]);
/** A flame graph in which one node has more than this to itself is little more than one bar. */
const ONE_BAR = 0.8;

class Shares {
  /** @param {Profile} profile @param {string} metricName */
  constructor({ nodes }, metricName) {
    this.metricName = metricName;
    /** By node id, without the descendants. */
    this.selves = new Float64Array(nodes.length);
    /** By node id, with the descendants. */
    this.totals = new Float64Array(nodes.length);
    for (let id = nodes.length - 1; id > 0; id--) {
      const node = nodes[id];
      // A span overlaps the regions around it, which have its time already.
      const value = node.kind === "span" ? undefined : valueIn(node, metricName);
      this.selves[id] = Math.max(value?.self ?? (value?.sum ?? 0) - this.totals[id], 0);
      this.totals[id] += this.selves[id];
      if (node.parent) this.totals[node.parent.id] += this.totals[id];
    }
    this.whole = this.totals[0];
  }

  /** @param {TreeNode} node */
  of(node) {
    const measured = this.totals[node.id] > 0 || valueIn(node, this.metricName)?.sum !== undefined;
    return measured && this.whole && node.kind !== "span"
      ? this.totals[node.id] / this.whole
      : undefined;
  }

  /** The largest share that one node has to itself. */
  largestSelf() {
    return this.selves.reduce((a, b) => Math.max(a, b), 0) / this.whole;
  }
}

/** @param {Profile} profile @param {string} metricName */
function sharesOf(profile, metricName) {
  const shares = profile.shares.get(metricName) ?? new Shares(profile, metricName);
  profile.shares.set(metricName, shares);
  return shares;
}

/**
 * GPU work has no time on the CPU, and functions have no wall time, so they go by their own.
 * @param {TreeNode} node
 * @param {string} chosen
 */
function metricForShare(node, chosen) {
  if (valueIn(node, chosen)) return chosen;
  if (GPU_KINDS.has(node.kind) && ["wall_clock", "sampled_time"].includes(chosen))
    return "gpu_time";
  return CALL_PATH_KINDS.has(node.kind) && chosen === "wall_clock" ? "sampled_time" : chosen;
}

/**
 * The first time that is spread over several nodes, or else the one that comes nearest to that.
 * @param {Profile} profile
 * @param {Metric[]} summable
 */
function mostTellingMetric(profile, summable) {
  const times = ["sampled_time", "wall_clock", "gpu_time"].flatMap((wanted) =>
    summable.filter(({ name }) => name === wanted),
  );
  const measured = times.filter(({ name }) => sharesOf(profile, name).whole > 0);
  const telling = profile.file.comparison
    ? undefined
    : largest(measured, ({ name }) => -Math.max(sharesOf(profile, name).largestSelf(), ONE_BAR));
  return telling ?? times.at(0) ?? summable.at(0);
}
