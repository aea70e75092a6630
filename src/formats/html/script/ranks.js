// A map of each rank's wall time in the largest regions, coloured by how far it is from their mean.

/** @typedef {{rank: number, time: number}} RankTime */
/** @typedef {{node: TreeNode, times: RankTime[], mean: number, most: number}} RankRow */

const MOST_RANK_COLUMNS = 64;
const MOST_COLUMNS_WITH_TEXT = 12;
/** Of the longest region. Shorter ones differ wildly between ranks, and it does not matter. */
const SHORTEST_MAPPED = 0.002;
/** A rank that is this far from the mean has the full colour. */
const FULL_DEVIATION = 0.5;
/** Of the longest region. Shorter ones are paler, since less is at stake in them. */
const SHORTEST_IN_FULL_COLOUR = 0.05;

/** @param {TreeNode} node @returns {RankTime[]} */
function rankTimes({ rank_times: runs }) {
  return runs.flatMap(([first, ...times]) =>
    times.map((time, index) => ({ rank: first + index, time })),
  );
}

/**
 * Longest first.
 * @param {Profile} profile
 * @returns {RankRow[]}
 */
function rankRows({ nodes }) {
  const rows = nodes
    .filter(({ rank_times }) => rank_times.length)
    .map((node) => {
      const times = rankTimes(node);
      const mean = times.reduce((sum, { time }) => sum + time, 0) / times.length;
      return { node, times, mean, most: largest(times, ({ time }) => time)?.time ?? 0 };
    })
    .sort((a, b) => b.most - a.most);
  return rows.filter(({ most }) => most > SHORTEST_MAPPED * rows[0].most);
}

/**
 * Shows the rank that is furthest from the mean, so that one odd rank among many is not lost.
 * @param {RankTime[]} times those of one column
 * @param {number} mean
 * @param {number} longest the longest region's time
 * @param {boolean} withText
 */
function rankCell(times, mean, longest, withText) {
  const odd = largest(times, ({ time }) => Math.abs(time - mean));
  if (!odd) return withAttributes(element("td", "absent"), { title: "no time was kept" });
  const deviation = odd.time / mean - 1;
  const strength = Math.abs(odd.time - mean) / Math.max(mean, SHORTEST_IN_FULL_COLOUR * longest);
  const time = formatQuantity(odd.time, "ns");
  const side = deviation > 0 ? "above" : "below";
  return withAttributes(element("td", side, withText ? time : ""), {
    style: `--strength: ${100 * Math.min(strength / FULL_DEVIATION, 1)}%`,
    title: `rank ${odd.rank}: ${time}, ${formatPercent(Math.abs(deviation))} ${side} the mean`,
  });
}

/**
 * @param {View} view
 * @param {RankRow} row
 * @param {number[][]} columns the ranks of each
 * @param {number} longest
 */
function rankRow(view, { node, times, mean, most }, columns, longest) {
  const byRank = new Map(times.map((entry) => [entry.rank, entry]));
  const withText = columns.length <= MOST_COLUMNS_WITH_TEXT;
  const around = node.parent?.parent ? `in ${briefName(node.parent, 40)}` : "";
  const name = element("button", "", briefName(node), " ", element("small", "", around));
  const row = element(
    "tr",
    "",
    element("th", "", withAttributes(name, { title: `${node.name} ${around}` })),
    element("td", "figure", formatQuantity(mean, "ns")),
    element("td", "figure", formatPercent(most / mean - 1)),
    ...columns.map((ranks) =>
      rankCell(
        ranks.flatMap((rank) => byRank.get(rank) ?? []),
        mean,
        longest,
        withText,
      ),
    ),
  );
  row.addEventListener("click", () => view.goTo(node));
  return row;
}

/** @param {number[][]} columns */
function rankHeadings(columns) {
  const span = columns.length <= MOST_COLUMNS_WITH_TEXT ? 1 : 4;
  const headings = columns.flatMap(([rank], index) => {
    const heading = element("th", span > 1 ? "tick" : "", span > 1 ? `${rank}` : `rank ${rank}`);
    heading.colSpan = Math.min(span, columns.length - index);
    return index % span ? [] : [heading];
  });
  const figures = ["mean", "imbalance"].map((title) => element("th", "figure", title));
  return element("tr", "", element("th", "", "region"), ...figures, ...headings);
}

/** @param {View} view */
function showRanks(view) {
  const rows = rankRows(view.profile);
  const ranks = [...new Set(rows.flatMap(({ times }) => times.map(({ rank }) => rank)))];
  if (ranks.length < 2) return;
  ranks.sort((a, b) => a - b);
  const perColumn = Math.ceil(ranks.length / MOST_RANK_COLUMNS);
  const columns = Array.from({ length: Math.ceil(ranks.length / perColumn) }, (_, index) =>
    ranks.slice(index * perColumn, (index + 1) * perColumn),
  );
  byId("rank-section").hidden = false;
  byId("ranks").append(
    element(
      "table",
      "",
      element("thead", "", rankHeadings(columns)),
      element("tbody", "", ...rows.map((row) => rankRow(view, row, columns, rows[0].most))),
    ),
  );
  if (perColumn > 1)
    byId("rank-note").textContent = `A cell shows the furthest from the mean of ${perColumn} ranks`;
}
