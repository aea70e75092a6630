// What a page from `tmr diff` has besides: colours by verdict, and what set the runs apart.

const CHANGE_METRIC = "new - old";
const GROWN_HUE = 4;
const SHRUNK_HUE = 215;
const VERDICT_HUES = new Map([
  ["slower", GROWN_HUE],
  ["more", GROWN_HUE],
  ["new", GROWN_HUE],
  ["faster", SHRUNK_HUE],
  ["less", SHRUNK_HUE],
  ["gone", SHRUNK_HUE],
  ["unsettled", 48],
]);
const FULL_COLOUR_PERCENT = 50;

/**
 * Stronger for a larger change.
 * @param {TreeNode} node
 * @param {{tone: string, faded: string}} colours
 */
function verdictColour(node, { tone, faded }) {
  const hue = VERDICT_HUES.get(String(node.attributes.verdict));
  if (hue === undefined) return faded;
  const percent = Math.abs(valueIn(node, CHANGE_METRIC)?.mean ?? Infinity);
  return `hsl(${hue} ${tone} / ${0.35 + 0.65 * Math.min(1, percent / FULL_COLOUR_PERCENT)})`;
}

function verdictLegend() {
  return ["red: grown", "blue: shrunk", "yellow: unsettled", "grey: within noise"].map((text) =>
    element("span", "", text),
  );
}

/** @param {Profile} profile @param {TreeNode} node @returns {Fact[]} */
function verdictFacts(profile, node) {
  /** @type {Fact[]} */
  const facts = [];
  for (const metric of profile.metrics.values())
    facts.push([metric.name, formatValue(valueIn(node, metric.name), metric)]);
  for (const name of ["noise", "at equal pace", "verdict"]) facts.push([name, String(node.attributes[name] ?? "")]);
  return facts.filter(([, text]) => text);
}

/** @param {ProfileFile} file */
function showComparison({ comparison }) {
  if (!comparison) return;
  byId("machine").textContent =
    `${counted(comparison.old_runs, "old run")} against ${counted(comparison.new_runs, "new run")}`;
  const list = (/** @type {unknown} */ texts) => asList(texts).map(asText).join("; ") || "(none)";
  /** @type {Fact[]} */
  const facts = Object.entries(comparison.differences ?? {}).map(([name, sides]) => [
    name,
    `${list(sides?.old)} → ${list(sides?.new)}`,
  ]);
  byId("run-section").hidden = !facts.length;
  byId("run").append(element("div", "", element("h3", "", "The runs differ in"), factList(facts)));
}
