// The rules for showing and adding a metric's values, which every part of the page follows.

/** @param {Value} value */
function isSummedOverWorkers(value) {
  return (value.threads ?? 1) > 1 || (value.processes ?? 1) > 1;
}

/**
 * The number that stands for a value.
 * @param {Value | undefined} value
 * @param {Metric} metric
 */
function headline(value, metric) {
  return metric.kind === "gauge" ? value?.mean : value?.sum;
}

/**
 * With the marks for sums that are partial or not elapsed time.
 * @param {Value | undefined} value
 * @param {Metric} metric
 * @param {number | undefined} number
 */
function formatValue(value, metric, number = headline(value, metric)) {
  if (!value || number === undefined) return "";
  const summed = metric.kind !== "gauge" && metric.unit === "ns" && isSummedOverWorkers(value);
  return `${summed ? "Σ " : ""}${value.partial ? ">" : ""}${formatQuantity(number, metric.unit)}`;
}

/** @param {Value | undefined} value @param {Metric} metric */
function formatSelf(value, metric) {
  return value?.self === undefined ? "" : formatValue(value, metric, value.self);
}

/**
 * With the unit, where the values do not show it.
 * @param {Metric} metric
 */
function metricTitle({ name, unit }) {
  return !unit || SCALES.has(unit) || name.includes(unit) ? name : `${name} (${unit})`;
}

/**
 * Adds up the sums of nodes that do not contain each other.
 * @param {TreeNode[]} nodes
 * @param {string} metricName
 * @returns {Value | undefined}
 */
function addSums(nodes, metricName) {
  const total = { sum: 0, count: 0, threads: 1, processes: 1, partial: false };
  let measured = false;
  for (const node of nodes) {
    const value = valueIn(node, metricName);
    total.partial ||= value?.sum === undefined ? node.laps > 0 : value.partial === true;
    if (value?.sum === undefined) continue;
    measured = true;
    total.sum += value.sum;
    total.count += value.count ?? node.laps;
    total.threads = Math.max(total.threads, value.threads ?? 1);
    total.processes = Math.max(total.processes, value.processes ?? 1);
  }
  return measured ? total : undefined;
}

/**
 * The statistics besides the headline.
 * @param {Value} value
 * @param {Metric} metric
 * @returns {Fact[]}
 */
function valueFacts(value, metric) {
  const quantity = (/** @type {number | undefined} */ number) =>
    formatQuantity(number, metric.unit);
  const varies = (value.count ?? 0) > 1;
  /** @type {Fact[]} */
  const facts = [
    ["self", value.self === value.sum ? "" : formatSelf(value, metric)],
    ["laps covered", value.partial ? formatCount(value.count) : ""],
    ["min", varies ? quantity(value.min) : ""],
    ["p50", varies ? quantity(value.p50) : ""],
    ["p90", varies ? quantity(value.p90) : ""],
    ["p99", varies ? quantity(value.p99) : ""],
    ["max", varies ? quantity(value.max) : ""],
    ["stddev", varies ? quantity(value.stddev) : ""],
    ["threads", formatCount(value.threads)],
    ["thread max", quantity(value.thread_max)],
    ["processes", formatCount(value.processes)],
    ["process min", quantity(value.process_min)],
    ["process mean", quantity(value.process_mean)],
    ["process max", quantity(value.process_max)],
    ["slowest process", String(value.slowest_process ?? "")],
    ["imbalance", formatPercent(value.imbalance)],
  ];
  return facts.filter(([, text]) => text);
}

const FLAG_MEANINGS = new Map([
  ["open", "still running, timed up to the snapshot"],
  ["unclosed", "never stopped; ended with what was around it"],
  ["partial", "a sum lacks some laps or work"],
  ["before_reset", "a lap began before tmr_reset"],
  ["adopted", "launched by a thread with no open region"],
  ["untimed", "some laps have no time"],
  ["bad_latency", "negative latencies are left out"],
  ["idle_in_doubt", "work that was not seen may have run in its idle time"],
  ["uncounted", "some work has no counters"],
  ["uneven", "launches differed between passes"],
  ["distorted", "counting changed the times"],
  ["replayed", "some times are from kernel replay"],
  ["estimated", "values are from samples, or are approximate"],
  ["lost_samples", "some samples of instructions were lost"],
  ["rounded", "its results vary, so shapes could differ by rounding"],
  ["mixed", "counters may include another thread's work"],
  ["multiplexed", "CPU counters took turns, and are scaled up"],
  ["fails", "has grown by more than the limit"],
  ["cause", "the change is its own, and not its children's"],
]);

/** @param {string} flag */
function flagMeaning(flag) {
  return element("small", "", FLAG_MEANINGS.get(flag) ?? "");
}
