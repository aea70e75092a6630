// The names with the most to themselves, added over all the paths that lead to them.

/**
 * @typedef {object} HotSpot
 * @property {TreeNode[]} nodes
 * @property {TreeNode} heaviest
 * @property {number} self
 */

/**
 * Largest first. Functions of one name stay apart if their files differ.
 * @param {Profile} profile
 * @param {Shares} shares
 */
function gatherHotSpots({ nodes }, { selves, whole }) {
  /** @type {Map<string, HotSpot>} */
  const spots = new Map();
  for (const node of nodes) {
    const self = selves[node.id];
    if (self <= whole * 1e-12) continue; // what rounding leaves of a sum less its parts
    const key = `${node.kind}\0${node.attributes.file ?? ""}\0${node.name}`;
    const spot = spots.get(key) ?? { nodes: [], heaviest: node, self: 0 };
    spots.set(key, spot);
    spot.nodes.push(node);
    spot.self += self;
    if (self > selves[spot.heaviest.id]) spot.heaviest = node;
  }
  return [...spots.values()].sort((a, b) => b.self - a.self);
}

/** @param {HotSpot} spot @param {Metric} metric */
function formatHotSpot({ nodes, self }, metric) {
  return formatValue(addSums(nodes, metric.name), metric, self);
}

/** @param {View} view @param {Shares} shares @returns {Column<HotSpot>[]} */
function hotSpotColumns(view, shares) {
  const caller = (/** @type {HotSpot} */ { heaviest: { parent } }) =>
    parent?.parent ? briefName(parent, 40) : undefined;
  return [
    {
      title: "name",
      key: ({ heaviest }) => briefName(heaviest),
      cell: ({ heaviest }, room) => [
        kindDot(heaviest.kind),
        view.markedName(heaviest, room),
        ...sourcePlace(heaviest),
      ],
    },
    {
      title: `self ${metricTitle(view.metric)}`,
      key: ({ self }) => self,
      cell: (spot) => formatHotSpot(spot, view.metric),
    },
    shareColumn(({ self }) => self / shares.whole),
    countColumn("laps", ({ nodes }) => nodes.reduce((sum, { laps }) => sum + laps, 0) || undefined),
    countColumn("paths", ({ nodes }) => nodes.length),
    { title: "mostly in", key: caller, cell: (spot) => caller(spot) ?? "", width: 310 },
  ];
}

/** @param {View} view */
function showHotSpots(view) {
  if (view.profile.file.comparison || !view.profile.root.children.length) return;
  byId("hot-section").hidden = false;
  /** @type {HotSpot[]} */
  let spots = [];
  const listRows = () =>
    table.setRows(
      table.inOrder(spots.filter(({ heaviest }) => !view.matches || view.isMatch(heaviest))),
    );
  /** @type {Table<HotSpot>} */
  const table = new Table(byId("hot-spots"), {
    sorted: listRows,
    chosen: ({ heaviest }, click) => (click ? view.goTo(heaviest) : view.select(heaviest)),
    isChosen: ({ heaviest }) => heaviest === view.selected,
  });
  const followMetric = () => {
    const shares = sharesOf(view.profile, view.metric.name);
    spots = gatherHotSpots(view.profile, shares);
    const [name, ...values] = hotSpotColumns(view, shares);
    table.setColumns([name, ...columnsWithValues(values, spots)]);
    listRows();
  };
  bindKeys(table.scroller, { Enter: () => view.goTo(view.selected) });
  view.on("metric", followMetric);
  view.on("search", listRows);
  view.on("selection", () => table.draw());
  followMetric();
}
